package sim

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
	"github.com/etcdsim/etcdsim/internal/engine/sim/simdisk"
)

const (
	// baseDescriptors are those of any Go program: the standard streams, and two of its poller.
	baseDescriptors = 5
	// diskTurn is how long one sync may hold a slow disk while others wait.
	diskTurn = 20 * time.Millisecond
)

func (h *host) SetLimits(limits engine.Limits) error {
	if limits.Memory != 0 {
		return fmt.Errorf("what a process holds depends on the machine, so a limit on memory would not replay: %w", engine.ErrUnsupported)
	}
	h.limits = limits
	for _, p := range h.processes {
		p.applyLimits()
	}
	e := h.engine
	e.points.setCharged(slices.ContainsFunc(e.order, func(h *host) bool { return h.limits.PointTime > 0 }))
	return nil
}

// applyLimits tells the process's image what it may use.
func (p *process) applyLimits() {
	p.sched.OpenFiles = uint64(p.maxOpenFiles())
	p.processor.SetPointTime(p.host.limits.PointTime)
	if p.remote != nil {
		p.remote.Queue(lockstep.Message{Op: lockstep.Limit, Ints: [4]int64{int64(p.maxOpenFiles()), int64(p.host.limits.PointTime)}})
	}
}

// maxOpenFiles is zero for the usual limit, which no run can reach.
func (p *process) maxOpenFiles() int {
	return cmp.Or(p.host.limits.OpenFiles, p.spec.OpenFiles)
}

// socketAllowance returns what the process's files leave of its limit.
func (p *process) socketAllowance() (most int, bounded bool) {
	limit := p.maxOpenFiles()
	return limit - baseDescriptors - len(p.files) - len(p.streams), limit != 0
}

func (p *process) isOutOfDescriptors() bool {
	most, bounded := p.socketAllowance()
	return bounded && p.sockets.Open() >= most
}

// writeOut waits while a slow disk takes what a sync of f must write. A host's syncs take turns.
func (g guest) writeOut(f *os.File) {
	h := g.p.host
	if h.disk.Condition.Rate == 0 {
		return
	}
	var left int64
	_ = g.withFile(f, func(f *simdisk.File) error { // the sync itself reports a closed file
		left = f.Unsynced()
		return nil
	})
	for left > 0 && h.disk.Condition.Rate > 0 {
		rate := h.disk.Condition.Rate
		piece := min(left, max(rate/int64(time.Second/diskTurn), 1))
		left -= piece
		if now := time.Now(); h.diskBusy.Before(now) {
			h.diskBusy = now
		}
		h.diskBusy = h.diskBusy.Add(time.Duration(float64(piece) / float64(rate) * float64(time.Second)))
		time.Sleep(time.Until(h.diskBusy))
	}
}
