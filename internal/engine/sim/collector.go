package sim

import (
	"runtime"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
)

// Work is counted in goroutine switches. These weights say how much garbage other
// events leave, in the same unit.
const (
	workPerServer  = 5_000
	workPerCommand = 2_000
	bytesPerWork   = 256
	nanosPerWork   = 256 // of computing without a wait
)

// A collection scans what every process holds, so more processes earn more work between two.
const (
	minWorkPerCollection = 60_000
	workPerProcess       = 15_000
)

// A collector collects garbage at points that the seed alone decides. The size of
// the heap is no guide, as it may differ between two runs of one seed.
type collector struct {
	bytes, nanos, starts, running uint64
	last                          uint64 // the work at the latest collection
}

func (c *collector) moved(bytes int) { c.bytes += uint64(bytes) }

func (c *collector) started(server bool) {
	c.running++
	if server {
		c.starts += workPerServer
	} else {
		c.starts += workPerCommand
	}
}

func (c *collector) ended() { c.running-- }

func (c *collector) work() uint64 {
	return sched.Steps() + c.starts + c.bytes/bytesPerWork + c.nanos/nanosPerWork
}

func (c *collector) due() bool {
	return c.work()-c.last >= max(minWorkPerCollection, c.running*workPerProcess)
}

func (c *collector) collect() {
	c.last = c.work()
	sched.WaitIdle()
	sched.Reap()
	runtime.GC()
}

func (c *collector) run() {
	for ; ; time.Sleep(100 * time.Millisecond) {
		if c.due() {
			c.collect()
		}
	}
}
