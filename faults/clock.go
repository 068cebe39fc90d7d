package faults

import "time"

// Clock steps the hosts' wall clocks by Offset. Steps add up, and timers do not notice.
type Clock struct {
	Hosts  []string
	Offset time.Duration
}

func (f Clock) String() string {
	sign := "+"
	if f.Offset < 0 {
		sign = ""
	}
	return "clock " + list(f.Hosts) + " " + sign + duration(f.Offset)
}

// Area implements [Fault].
func (Clock) Area() Area { return AreaClock }

// Touches implements [Fault].
func (f Clock) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f Clock) Validate() error { return needHosts(f.Hosts) }
