package faults

import (
	"errors"
	"time"
)

// DiskSlow makes each sync take Sync.
type DiskSlow struct {
	Hosts []string
	Sync  time.Duration
}

func (f DiskSlow) String() string { return "disk slow " + list(f.Hosts) + " " + duration(f.Sync) }

// Area implements [Fault].
func (DiskSlow) Area() Area { return AreaDisk }

// Touches implements [Fault].
func (f DiskSlow) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f DiskSlow) Validate() error { return errors.Join(needHosts(f.Hosts), needPositive(f.Sync)) }

// DiskThroughput makes each sync wait until what was written to its file has gone to the disk at
// Rate. A host's syncs share that.
type DiskThroughput struct {
	Hosts []string
	Rate  Rate
}

func (f DiskThroughput) String() string {
	return "disk throughput " + list(f.Hosts) + " " + f.Rate.String()
}

// Area implements [Fault].
func (DiskThroughput) Area() Area { return AreaDisk }

// Touches implements [Fault].
func (f DiskThroughput) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f DiskThroughput) Validate() error { return errors.Join(needHosts(f.Hosts), needRate(f.Rate)) }

// DiskFull fails every write, and every new file, with ENOSPC.
type DiskFull struct{ Hosts []string }

func (f DiskFull) String() string { return "disk full " + list(f.Hosts) }

// Area implements [Fault].
func (DiskFull) Area() Area { return AreaDisk }

// Touches implements [Fault].
func (f DiskFull) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f DiskFull) Validate() error { return needHosts(f.Hosts) }

// DiskError fails writes and syncs with EIO.
type DiskError struct{ Hosts []string }

func (f DiskError) String() string { return "disk error " + list(f.Hosts) }

// Area implements [Fault].
func (DiskError) Area() Area { return AreaDisk }

// Touches implements [Fault].
func (f DiskError) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f DiskError) Validate() error { return needHosts(f.Hosts) }

// DiskHeal ends every fault of the hosts' disks.
type DiskHeal struct{ Hosts []string }

func (f DiskHeal) String() string { return "disk heal " + list(f.Hosts) }

// Area implements [Fault].
func (DiskHeal) Area() Area { return AreaDisk }

// Touches implements [Fault].
func (f DiskHeal) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f DiskHeal) Validate() error { return needHosts(f.Hosts) }
