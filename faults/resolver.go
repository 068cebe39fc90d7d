package faults

import (
	"fmt"
	"time"
)

// DNSCache puts a caching resolver between the hosts and the DNS server. They share it. It keeps each
// answer for its TTL, and a negative one for as long as the zone's SOA record says (RFC 2308).
type DNSCache struct {
	For []string // the hosts that ask; none means all
	// Negative is how long a negative answer is kept, whatever the SOA record says. If it is zero
	// and there is no such record, that is five minutes.
	Negative time.Duration
	Max      time.Duration // the longest that any answer is kept; zero for no bound
}

func (f DNSCache) String() string {
	options := ""
	if f.Negative != 0 {
		options += " -negative=" + duration(f.Negative)
	}
	if f.Max != 0 {
		options += " -max=" + duration(f.Max)
	}
	return dnsLine("cache", f.For, "", "") + options
}

// Area implements [Fault].
func (DNSCache) Area() Area { return AreaDNS }

// Touches implements [Fault].
func (f DNSCache) Touches() []string { return f.For }

// Validate implements [Fault].
func (f DNSCache) Validate() error {
	if least := min(f.Negative, f.Max); least < 0 {
		return fmt.Errorf("an answer cannot be kept for %v; want a duration above zero, such as 30s", least)
	}
	return nil
}

// DNSFlush empties the caches of [DNSCache], once.
type DNSFlush struct{}

func (DNSFlush) String() string { return "dns flush" }

// Area implements [Fault].
func (DNSFlush) Area() Area { return AreaDNS }

// Touches implements [Fault].
func (DNSFlush) Touches() []string { return nil }

// Validate implements [Fault].
func (DNSFlush) Validate() error { return nil }

// DNSShuffle gives the records of each answer in an order that the seed picks anew.
type DNSShuffle struct {
	For  []string // the hosts that ask; none means all
	Name string   // may start with "*."; empty for every name
}

func (f DNSShuffle) String() string { return dnsLine("shuffle", f.For, f.Name, "") }

// Area implements [Fault].
func (DNSShuffle) Area() Area { return AreaDNS }

// Touches implements [Fault].
func (f DNSShuffle) Touches() []string { return f.For }

// Validate implements [Fault].
func (DNSShuffle) Validate() error { return nil }
