package faults

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// Partition stops the traffic between two groups of hosts, on open connections too.
type Partition struct {
	From, To []string
	OneWay   bool    // stop only what From sends to To
	Port     uint16  // stop only packets to this port; zero for all
	Reject   bool    // answer with resets in place of silence
	Loss     float64 // stop only this share, up to 1; zero for all
}

func (f Partition) String() string {
	s := "net partition"
	if f.OneWay {
		s += " -oneway"
	}
	if f.Port != 0 {
		s += " -port=" + strconv.Itoa(int(f.Port))
	}
	if f.Reject {
		s += " -reject"
	}
	if f.Loss != 0 {
		s += " -loss=" + strconv.FormatFloat(f.Loss, 'f', -1, 64)
	}
	return s + " " + list(f.From) + " " + list(f.To)
}

// Area implements [Fault].
func (Partition) Area() Area { return AreaNet }

// Touches implements [Fault].
func (f Partition) Touches() []string { return union(f.From, f.To) }

// Validate implements [Fault].
func (f Partition) Validate() error {
	if f.Loss >= 0 && f.Loss <= 1 {
		return needPair(f.From, f.To)
	}
	return fmt.Errorf("the loss is %v; want a share from 0 to 1, such as 0.3", f.Loss)
}

// Isolate cuts each host from all others, later ones included. DNS still answers.
type Isolate struct{ Hosts []string }

func (f Isolate) String() string { return "net isolate " + list(f.Hosts) }

// Area implements [Fault].
func (Isolate) Area() Area { return AreaNet }

// Touches implements [Fault].
func (f Isolate) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f Isolate) Validate() error { return needHosts(f.Hosts) }

// Lag delays what From sends to To.
type Lag struct {
	From, To []string
	Delay    time.Duration
}

func (f Lag) String() string {
	return "net lag " + list(f.From) + " " + list(f.To) + " " + duration(f.Delay)
}

// Area implements [Fault].
func (Lag) Area() Area { return AreaNet }

// Touches implements [Fault].
func (f Lag) Touches() []string { return union(f.From, f.To) }

// Validate implements [Fault].
func (f Lag) Validate() error { return errors.Join(needPair(f.From, f.To), needPositive(f.Delay)) }

// Reset resets, once, the open connections between two groups of hosts.
type Reset struct{ From, To []string }

func (f Reset) String() string { return "net reset " + list(f.From) + " " + list(f.To) }

// Area implements [Fault].
func (Reset) Area() Area { return AreaNet }

// Touches implements [Fault].
func (f Reset) Touches() []string { return union(f.From, f.To) }

// Validate implements [Fault].
func (f Reset) Validate() error { return needPair(f.From, f.To) }

// NetHeal ends every network fault.
type NetHeal struct{}

func (NetHeal) String() string { return "net heal" }

// Area implements [Fault].
func (NetHeal) Area() Area { return AreaNet }

// Touches implements [Fault].
func (NetHeal) Touches() []string { return nil }

// Validate implements [Fault].
func (NetHeal) Validate() error { return nil }

func union(a, b []string) []string {
	var all []string
	for _, host := range slices.Concat(a, b) {
		if !slices.Contains(all, host) {
			all = append(all, host)
		}
	}
	return all
}

// needPair refuses groups between which no packet could travel.
func needPair(from, to []string) error {
	if err := needHosts(from, to); err != nil {
		return err
	}
	if len(union(from, to)) == 1 {
		return fmt.Errorf("both sides are %s, and a host always reaches itself; name another host", from[0])
	}
	return nil
}

func needPositive(d time.Duration) error {
	if d <= 0 {
		return fmt.Errorf("the duration is %v; want one above zero, such as 200ms", d)
	}
	return nil
}
