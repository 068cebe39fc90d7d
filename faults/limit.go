package faults

import (
	"errors"
	"fmt"
	"strconv"
	"time"
)

// The bounds of [OpenFiles.Limit]. The upper one is what a host has without that fault.
const (
	MinOpenFiles = 8
	MaxOpenFiles = 524288
)

// OpenFiles limits the files and sockets that each process of the hosts may have open. It binds
// those that run, too, and wins over a unit's LimitNOFILE.
type OpenFiles struct {
	Hosts []string
	Limit int
}

func (f OpenFiles) String() string {
	return "limit files " + list(f.Hosts) + " " + strconv.Itoa(f.Limit)
}

// Area implements [Fault].
func (OpenFiles) Area() Area { return AreaLimit }

// Touches implements [Fault].
func (f OpenFiles) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f OpenFiles) Validate() error {
	if f.Limit < MinOpenFiles || f.Limit > MaxOpenFiles {
		return fmt.Errorf("the limit is %d open files; want one from %d to %d", f.Limit, MinOpenFiles, MaxOpenFiles)
	}
	return needHosts(f.Hosts)
}

// Memory kills each service of the hosts that holds more than Limit. Only the real engine has it.
type Memory struct {
	Hosts []string
	Limit Size
}

func (f Memory) String() string { return "limit memory " + list(f.Hosts) + " " + f.Limit.String() }

// Area implements [Fault].
func (Memory) Area() Area { return AreaLimit }

// Touches implements [Fault].
func (f Memory) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f Memory) Validate() error {
	if f.Limit < 1<<20 || f.Limit > MaxSize {
		return fmt.Errorf("the limit is %s of memory; want one from 1MiB to %v, such as 256MiB", f.Limit.words(), Size(MaxSize))
	}
	return needHosts(f.Hosts)
}

// LimitHeal ends the hosts' limits on open files and memory. Those of units stay.
type LimitHeal struct{ Hosts []string }

func (f LimitHeal) String() string { return "limit heal " + list(f.Hosts) }

// Area implements [Fault].
func (LimitHeal) Area() Area { return AreaLimit }

// Touches implements [Fault].
func (f LimitHeal) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f LimitHeal) Validate() error { return needHosts(f.Hosts) }

// MaxPointTime is the most that [CPUSlow] may charge.
const MaxPointTime = time.Second

// CPUSlow gives each etcd of the hosts one slow processor, on which it needs Point to get from one of the
// points in its code to the next. Its goroutines take turns on it.
type CPUSlow struct {
	Hosts []string
	Point time.Duration
}

func (f CPUSlow) String() string { return "cpu slow " + list(f.Hosts) + " " + duration(f.Point) }

// Area implements [Fault].
func (CPUSlow) Area() Area { return AreaCPU }

// Touches implements [Fault].
func (f CPUSlow) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f CPUSlow) Validate() error {
	if f.Point > MaxPointTime {
		return fmt.Errorf("each point would take %v; want at most %v, such as 20us", f.Point, MaxPointTime)
	}
	return errors.Join(needHosts(f.Hosts), needPositive(f.Point))
}

// CPUHeal ends [CPUSlow].
type CPUHeal struct{ Hosts []string }

func (f CPUHeal) String() string { return "cpu heal " + list(f.Hosts) }

// Area implements [Fault].
func (CPUHeal) Area() Area { return AreaCPU }

// Touches implements [Fault].
func (f CPUHeal) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f CPUHeal) Validate() error { return needHosts(f.Hosts) }
