package world

import (
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A Point is a place in etcd's code, which only the simulator has. One in etcd's
// client applies to every program on a host, and any other to its member.
type Point struct {
	// Name is a failpoint's name, a function such as "mvcc.store.Compact", or a file
	// and line. "etcdsim points" lists them.
	Name string
	// Hit, if above 1, waits until one process reaches the point that often.
	Hit int
}

func (p Point) cue() supervise.At { return supervise.At{Point: p.Name, Hit: p.Hit} }

// WhenAt is like [World.When], for the next time that host reaches a point. If within
// is above zero, it gives up after that long, and that is no failure.
func (w *World) WhenAt(within time.Duration, host string, at Point, label string, f func() error) error {
	if within < 0 {
		return outcome.Badf("%s would wait for %v; want a duration of zero or more", label, within)
	}
	return w.tasks.When(host, at.cue(), within, label, f)
}

// A Fate is what becomes of a process at the end of a stall.
type Fate string

// The fates. Without one, the goroutine goes on.
const (
	ThenCrash    Fate = "crash"
	ThenPowerOff Fate = "poweroff"
)

// StallOptions make a stall repeat, or end in a fate.
type StallOptions struct {
	For  time.Duration // also stall every later hit, for this long after the first
	Then Fate
	Loss Loss          // what the disk loses; only with ThenPowerOff
	Down time.Duration // if above zero, start the service again this long after its fate
	// Fired, if set, is called at the first hit, in the goroutine that is held. It must not block or call the World.
	Fired func()
}

// Stall holds the next goroutine on host that reaches a point for d, while the others go
// on. It returns at once. [World.Settle] waits for the stall, and fails if it never fired.
func (w *World) Stall(host string, at Point, d time.Duration, opts StallOptions) error {
	return w.tasks.Stall(host, supervise.Stall{
		At: at.cue(), Length: d, Repeat: opts.For, Then: supervise.Fate(opts.Then), Loss: engine.Loss(opts.Loss),
		Down: opts.Down, Fired: opts.Fired,
	})
}

// Unstall ends every stall. One that has not fired is then no failure.
func (w *World) Unstall() { w.tasks.Unstall() }
