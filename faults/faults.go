// Package faults describes what can go wrong with a network, a DNS server, a
// disk, a clock or a host's resources. A fault is a plain value: it does no I/O,
// names hosts by their names, and prints as the script line that injects it.
// [Effect] says what it does.
package faults

import (
	"errors"
	"strings"
	"time"
)

// Area is the part of a world that a fault acts on.
type Area string

// The areas. Each is also the first word of its faults' script lines.
const (
	AreaNet   Area = "net"
	AreaDNS   Area = "dns"
	AreaDisk  Area = "disk"
	AreaClock Area = "clock"
	AreaLimit Area = "limit"
	AreaCPU   Area = "cpu"
)

// A Fault is one of this package's types. The ends of faults, such as
// [NetHeal], are faults too, so that a schedule is a list of one type.
type Fault interface {
	// String returns the script line.
	String() string
	Area() Area
	// Touches returns the hosts that the fault names.
	Touches() []string
	// Validate reports a value that makes no sense in any world.
	Validate() error
}

func needHosts(groups ...[]string) error {
	for _, group := range groups {
		if len(group) == 0 {
			return errors.New("no host is named")
		}
	}
	return nil
}

func list(hosts []string) string { return strings.Join(hosts, ",") }

// duration writes d as a person would: 2h, not 2h0m0s.
func duration(d time.Duration) string {
	s := d.String()
	if strings.HasSuffix(s, "m0s") {
		s = strings.TrimSuffix(s, "0s")
	}
	if strings.HasSuffix(s, "h0m") {
		s = strings.TrimSuffix(s, "0m")
	}
	return strings.Replace(s, "µ", "u", 1)
}
