package faults

import (
	"errors"
	"fmt"
	"strconv"
)

// Bandwidth bounds what each host of From sends to each host of To. Their connections share it.
type Bandwidth struct {
	From, To []string
	Rate     Rate
}

func (f Bandwidth) String() string {
	return "net bandwidth " + list(f.From) + " " + list(f.To) + " " + f.Rate.String()
}

// Area implements [Fault].
func (Bandwidth) Area() Area { return AreaNet }

// Touches implements [Fault].
func (f Bandwidth) Touches() []string { return union(f.From, f.To) }

// Validate implements [Fault].
func (f Bandwidth) Validate() error { return errors.Join(needPair(f.From, f.To), needRate(f.Rate)) }

// The bounds of [MTU.Bytes]. Every host's own interface has an MTU of 1500.
const (
	MinMTU = 128
	MaxMTU = 1499
)

// MTU makes larger packets vanish between two groups of hosts, in both directions. No ICMP message
// tells the sender, as in a tunnel that is set up wrongly.
type MTU struct {
	From, To []string
	Bytes    int // with the headers of IP and TCP
}

func (f MTU) String() string {
	return "net mtu " + list(f.From) + " " + list(f.To) + " " + strconv.Itoa(f.Bytes)
}

// Area implements [Fault].
func (MTU) Area() Area { return AreaNet }

// Touches implements [Fault].
func (f MTU) Touches() []string { return union(f.From, f.To) }

// Validate implements [Fault].
func (f MTU) Validate() error {
	if f.Bytes < MinMTU || f.Bytes > MaxMTU {
		return fmt.Errorf("the MTU is %d; want one from %d to %d, as no host sends a packet above 1500 bytes", f.Bytes, MinMTU, MaxMTU)
	}
	return needPair(f.From, f.To)
}

// NoRoute puts the hosts on one subnet with all others. A connection to a host that is off, or to an
// address that nobody has, then fails within 3 seconds with "no route to host", in place of silence.
type NoRoute struct{ Hosts []string }

func (f NoRoute) String() string { return "net no-route " + list(f.Hosts) }

// Area implements [Fault].
func (NoRoute) Area() Area { return AreaNet }

// Touches implements [Fault].
func (f NoRoute) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f NoRoute) Validate() error { return needHosts(f.Hosts) }

// Forget makes the hosts' forwarders forget their open connections, once.
type Forget struct{ Hosts []string }

func (f Forget) String() string { return "net forget " + list(f.Hosts) }

// Area implements [Fault].
func (Forget) Area() Area { return AreaNet }

// Touches implements [Fault].
func (f Forget) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f Forget) Validate() error { return needHosts(f.Hosts) }
