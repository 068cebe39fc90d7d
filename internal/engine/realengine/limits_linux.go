package realengine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// memoryInterval is how often a service's memory is read. Only root could have the kernel watch it.
const memoryInterval = 5 * time.Millisecond

func (h *host) SetLimits(limits engine.Limits) error {
	if limits.PointTime != 0 {
		return fmt.Errorf("a slow processor: %w", engine.ErrUnsupported)
	}
	h.engine.mu.Lock()
	defer h.engine.mu.Unlock()
	for p := range h.processes {
		if limits.OpenFiles == h.limits.OpenFiles {
			break
		}
		if err := p.limitFiles(cmp.Or(limits.OpenFiles, p.openFiles)); err != nil {
			return fmt.Errorf("limiting the open files on %s: %w", h.name, err)
		}
	}
	h.limits = limits
	for p := range h.processes {
		p.limitMemory(limits.Memory)
	}
	return nil
}

// limitFiles sets the soft limit, up to the hard one that the process began with. Zero stands for that.
func (p *process) limitFiles(most int) error {
	var limit unix.Rlimit
	err := unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_NOFILE, nil, &limit)
	if err == nil {
		limit.Cur = min(cmp.Or(uint64(most), limit.Max), limit.Max)
		err = unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_NOFILE, &limit, nil)
	}
	if errors.Is(err, unix.ESRCH) {
		return nil
	}
	return err
}

// limitOwnFiles sets the hard limit too, as a Go program raises its soft limit to that.
func limitOwnFiles(most int) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil || most == 0 {
		return err
	}
	limit.Max = min(uint64(most), limit.Max)
	limit.Cur = limit.Max
	return unix.Setrlimit(unix.RLIMIT_NOFILE, &limit)
}

// limitMemory needs engine.mu held.
func (p *process) limitMemory(most int64) {
	p.maxMemory.Store(most)
	if most != 0 && p.isService {
		p.memoryWatch.Do(func() { go p.watchMemory() })
	}
}

func (p *process) watchMemory() {
	ticker := time.NewTicker(memoryInterval)
	defer ticker.Stop()
	for {
		select {
		case <-p.done:
			return
		case <-ticker.C:
		}
		if most := p.maxMemory.Load(); most != 0 && p.heldMemory() > most {
			p.starved.Store(true)
			p.Signal(engine.Kill)
		}
	}
}

// heldMemory leaves out mapped files, whose pages the kernel would take back before it killed.
func (p *process) heldMemory() int64 {
	var size, resident, ofFiles int64
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.cmd.Process.Pid)) // a process that is gone holds none
	_, _ = fmt.Sscan(string(text), &size, &resident, &ofFiles)
	return (resident - ofFiles) * int64(os.Getpagesize())
}
