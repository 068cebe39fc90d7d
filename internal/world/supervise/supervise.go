// Package supervise is the init system of a world's hosts: it starts and stops
// their programs, and keeps what those print.
//
// A [Host] is a machine. A [Service] is a program that a host keeps, like a systemd
// unit: it has flags, an environment and a restart policy. A [Run] is one process of
// a service, with its log and its exit. A command, such as one etcdctl, is a process
// without a service.
//
// Methods that scenarios call take names. "n1/agent" is the program agent on n1, and
// "n1" is that host's member: etcd, or the program that embeds it.
//
// A [Cue] is a moment in a process, such as a line of its log. The process stops
// there until whoever waited for the cue has acted.
//
// There are two locks. A host's power lock orders its starts and its changes of
// power, and is held across calls to the engine. The supervisor's own lock guards all
// state, is taken second, and is held only briefly. No other package sees either.
//
// The package knows nothing of clusters, chaos or oracles. Those follow it as an [Observer].
package supervise

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/workdir"
	"github.com/etcdsim/etcdsim/reports"
)

// Config is what a supervisor works with.
type Config struct {
	Engine   engine.Engine
	Files    *workdir.Dir
	Programs []string // the user's, which the engine can run
	// Emit, if set, gets every event. Calls do not overlap. It is under the rules of [Observer].
	Emit func(reports.Event)
}

// An Observer follows what happens without taking part.
type Observer interface {
	// Observe gets each event. It may run in the goroutine of a simulated process and
	// with the supervisor's lock held, so it must not block or call the supervisor.
	Observe(reports.Event)
	// Starting hears of each run before its process exists, and again whenever a program
	// is about to start etcd inside itself. It must not block.
	Starting(*Run)
}

// A Supervisor is the init system of every host of a world. It is safe for concurrent use.
type Supervisor struct {
	Engine engine.Engine
	Files  *workdir.Dir
	Keys   probe.Keys

	programs  []string
	began     time.Time
	ctx       context.Context // ends with Close
	cancel    context.CancelFunc
	observers []Observer

	emitMu sync.Mutex
	sink   func(reports.Event)

	// mu guards the rest, and the state of hosts, services and runs. Processes take
	// it as they log, so it is never held across a wait or a call to the engine.
	mu       sync.Mutex
	hosts    []*Host
	logBytes int
	facts    []Fact
	releases []Release     // that hosts were set to
	halted   chan struct{} // nil unless Always waits for it
	aborted  error         // why the run cannot go on
	aborting chan struct{} // closed with that

	demandsShutdowns bool
	hung             error // the first that never ended
}

// New returns a supervisor without hosts.
func New(cfg Config) *Supervisor {
	sv := &Supervisor{Engine: cfg.Engine, Files: cfg.Files, programs: cfg.Programs, began: time.Now(), sink: cfg.Emit}
	sv.aborting = make(chan struct{})
	sv.ctx, sv.cancel = context.WithCancel(context.Background())
	sv.Keys.Others = func() (probes []*probe.Probe) {
		for _, r := range sv.StayingMembers() {
			probes = append(probes, r.Probe)
		}
		return probes
	}
	return sv
}

// AddObserver must come before the first host.
func (sv *Supervisor) AddObserver(o Observer) { sv.observers = append(sv.observers, o) }

// Close ends events, waits and restarts. The processes end with the engine.
func (sv *Supervisor) Close() {
	sv.emitMu.Lock()
	sv.sink = nil
	sv.emitMu.Unlock()
	sv.cancel()
	for _, r := range sv.LiveRuns() {
		r.Probe.HangUp()
	}
}

// Context returns a context that ends with Close.
func (sv *Supervisor) Context() context.Context { return sv.ctx }

// Elapsed returns how long the world has run.
func (sv *Supervisor) Elapsed() time.Duration { return time.Since(sv.began) }

// IsUsers reports whether a program is one that the user has registered.
func (sv *Supervisor) IsUsers(program string) bool { return slices.Contains(sv.programs, program) }

// Emit reports an event, and gives it its time.
func (sv *Supervisor) Emit(event reports.Event) {
	for _, o := range sv.observers {
		o.Observe(event)
	}
	sv.emitMu.Lock()
	defer sv.emitMu.Unlock()
	if sv.sink != nil {
		event.At = sv.Elapsed()
		sv.sink(event)
	}
}

// Abort records an error of background work, which has no caller to return it to.
// Every sleep then ends, and returns the first such error.
func (sv *Supervisor) Abort(err error) {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	sv.abort(err)
}

// abort needs sv.mu held.
func (sv *Supervisor) abort(err error) {
	if sv.aborted == nil && err != nil {
		sv.aborted = err
		close(sv.aborting)
	}
}

// Aborted returns the error of Abort, or nil.
func (sv *Supervisor) Aborted() error {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	return sv.aborted
}

// Err returns the error of Abort, or else the first panic that nothing excuses.
func (sv *Supervisor) Err() error {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	if sv.aborted != nil {
		return sv.aborted
	}
	return cmp.Or(append(sv.panics(), sv.hung)...)
}

// Hung returns the first shutdown that never ended, if that was demanded.
func (sv *Supervisor) Hung() error {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	return sv.hung
}

// Panics returns every panic that nothing excuses.
func (sv *Supervisor) Panics() []error {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	return sv.panics()
}

func (sv *Supervisor) panics() (all []error) {
	for _, h := range sv.hosts {
		for _, s := range h.services {
			for _, r := range s.panicked {
				if !s.excuses(r) {
					err := outcome.Cause{Kind: outcome.Panicked, Subject: s.Program, Quote: r.exit.Panic}.Failf(
						"%s panicked: %s", s, r.exit.Panic)
					hint := fmt.Sprintf("\nif that is expected, assert it with \"exited -code=2 %s PATTERN\"", s.Arguments())
					all = append(all, outcome.Frame("", err, hint))
				}
			}
		}
	}
	return all
}
