package runner

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
)

const (
	maxDiskBytes  = 8 << 30
	maxEventBytes = 512 << 20
	eventOverhead = 200 // bytes of memory for an event, beside its text
	watchInterval = 500 * time.Millisecond
)

// A limitError is a scenario that asks for too much.
type limitError string

func (e limitError) Error() string { return string(e) }

// watch ends a world whose clock stands still or whose files grow too large, and
// says why. It counts its own ticks, so a machine that sleeps does not set it off.
func watch(ctx context.Context, world *os.Process, dir string, clock *atomic.Int64, patience time.Duration) error {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var last int64
	var still time.Duration
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if diskUse(dir) > maxDiskBytes {
			_ = world.Kill() // it may be gone already
			return limitError(fmt.Sprintf("the hosts' files have grown past the limit of %d GiB; write less", maxDiskBytes>>30))
		}
		if now := clock.Load(); now != last {
			last, still = now, 0
		} else if still += watchInterval; still > patience {
			break
		}
	}
	_ = syscall.Kill(spinner(world.Pid), syscall.SIGQUIT) // the Go runtime then prints where it is
	select {
	case <-ctx.Done():
	case <-time.After(2 * time.Second):
		_ = world.Kill()
	}
	return fmt.Errorf("the world's clock stood still for %v of wall time. Time passes only while every goroutine waits, "+
		"so a loop that the simulator cannot preempt must sleep or block, and not on a real pipe or process", patience)
}

// patience is how long a world's clock may stand still. Under a debugger that is for ever.
func (r *Runner) patience() time.Duration {
	if r.cfg.Debug {
		return math.MaxInt64
	}
	return r.cfg.Watchdog
}

// spinner returns the guest of a world that has the turn, if Linux can tell, or else the world.
func spinner(world int) int {
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", world))
	for _, child := range strings.Fields(string(children)) {
		stat, _ := os.ReadFile("/proc/" + child + "/stat")
		command, _ := os.ReadFile("/proc/" + child + "/cmdline")
		if pid, err := strconv.Atoi(child); err == nil && bytes.Contains(stat, []byte(") R ")) && bytes.HasPrefix(command, []byte(lockstep.GuestName)) {
			return pid
		}
	}
	return world
}

// spinningCode finds the running goroutine's innermost calls in a dump of stacks.
func spinningCode(dump string) string {
	_, stack, _ := strings.Cut(dump, "\ngoroutine ")
	for !strings.Contains(firstLine(stack), "[running") && !strings.Contains(firstLine(stack), "[syscall") {
		var found bool
		if _, stack, found = strings.Cut(stack, "\ngoroutine "); !found {
			return ""
		}
	}
	stack, _, _ = strings.Cut(stack, "\n\n")
	text := "\nIt was in:"
	lines := strings.Split(stack, "\n")[1:]
	for i, shown := 0, 0; i+1 < len(lines) && shown < 4; i += 2 {
		if place := strings.Fields(lines[i+1]); len(place) > 0 && !strings.HasPrefix(lines[i], "runtime.") {
			text += fmt.Sprintf("\n  %s at %s", strings.TrimSuffix(lines[i], "(...)"), place[0])
			shown++
		}
	}
	return text
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
