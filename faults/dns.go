package faults

import (
	"fmt"
	"strings"
	"time"
)

// DNSMode is a way to spoil an answer.
type DNSMode string

// The modes.
const (
	ServFail DNSMode = "servfail"
	Refused  DNSMode = "refused"
	NXDomain DNSMode = "nxdomain"
	Drop     DNSMode = "drop"
	Truncate DNSMode = "truncate"
	DropTCP  DNSMode = "drop-tcp"
)

// DNSFail spoils answers.
type DNSFail struct {
	For  []string // the hosts that ask; none means all
	Mode DNSMode
	Name string // may start with "*."; empty for every name
}

func (f DNSFail) String() string { return dnsLine("fail", f.For, string(f.Mode), f.Name) }

// Area implements [Fault].
func (DNSFail) Area() Area { return AreaDNS }

// Touches implements [Fault].
func (f DNSFail) Touches() []string { return f.For }

// Validate implements [Fault].
func (f DNSFail) Validate() error {
	switch f.Mode {
	case ServFail, Refused, NXDomain, Drop, Truncate, DropTCP:
		return nil
	}
	return fmt.Errorf("unknown DNS failure %q; want servfail, refused, nxdomain, drop, drop-tcp or truncate", f.Mode)
}

// DNSDelay slows answers.
type DNSDelay struct {
	For   []string // the hosts that ask; none means all
	Delay time.Duration
	Name  string // may start with "*."; empty for every name
}

func (f DNSDelay) String() string { return dnsLine("delay", f.For, duration(f.Delay), f.Name) }

// Area implements [Fault].
func (DNSDelay) Area() Area { return AreaDNS }

// Touches implements [Fault].
func (f DNSDelay) Touches() []string { return f.For }

// Validate implements [Fault].
func (f DNSDelay) Validate() error { return needPositive(f.Delay) }

// DNSHeal ends every DNS fault. Records stay as they are.
type DNSHeal struct{}

func (DNSHeal) String() string { return "dns heal" }

// Area implements [Fault].
func (DNSHeal) Area() Area { return AreaDNS }

// Touches implements [Fault].
func (DNSHeal) Touches() []string { return nil }

// Validate implements [Fault].
func (DNSHeal) Validate() error { return nil }

func dnsLine(verb string, hosts []string, how, name string) string {
	if len(hosts) > 0 {
		verb += " -for=" + list(hosts)
	}
	return strings.TrimSpace("dns " + verb + " " + how + " " + name)
}
