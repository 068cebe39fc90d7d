package faults

import (
	"fmt"
	"slices"
	"strings"
)

// Heal ends one fault, and leaves the others of its area in force. It does nothing
// if that fault is not in force.
type Heal struct {
	Line string // what the fault's String returns; for a disk, a limit or a processor, with one host
}

func (f Heal) String() string { return "heal '" + f.Line + "'" }

// Area implements [Fault].
func (f Heal) Area() Area {
	area, _, _ := strings.Cut(f.Line, " ")
	return Area(area)
}

// Touches implements [Fault].
func (Heal) Touches() []string { return nil }

// Validate implements [Fault].
func (f Heal) Validate() error {
	lasting := []string{
		"net partition", "net isolate", "net lag", "net bandwidth", "net mtu", "net no-route",
		"dns fail", "dns delay", "dns cache", "dns shuffle",
		"disk slow", "disk throughput", "disk full", "disk error", "limit files", "limit memory", "cpu slow",
	}
	if slices.ContainsFunc(lasting, func(command string) bool { return strings.HasPrefix(f.Line+" ", command+" ") }) {
		return nil
	}
	return fmt.Errorf("%q is not the line of a fault that lasts; want one such as 'net isolate n1'", f.Line)
}
