package sim

import (
	"runtime"
	"time"

	"github.com/etcdsim/etcdsim/internal/sim/sched"
)

// Work is counted in goroutine switches. These weights say how much garbage other
// events leave, in the same unit.
const (
	workPerCollection = 60_000
	workPerServer     = 5_000
	workPerCommand    = 500
	bytesPerWork      = 256
)

// A collector collects garbage at points that the seed alone decides. The size of
// the heap is no guide, as it may differ between two runs of one seed.
type collector struct {
	bytes, starts uint64
}

func (c *collector) moved(bytes int) { c.bytes += uint64(bytes) }

func (c *collector) started(server bool) {
	if server {
		c.starts += workPerServer
	} else {
		c.starts += workPerCommand
	}
}

func (c *collector) work() uint64 { return sched.Steps() + c.starts + c.bytes/bytesPerWork }

func (c *collector) run() {
	for last := c.work(); ; time.Sleep(100 * time.Millisecond) {
		if c.work()-last < workPerCollection {
			continue
		}
		sched.WaitIdle()
		sched.Reap()
		runtime.GC()
		last = c.work()
	}
}
