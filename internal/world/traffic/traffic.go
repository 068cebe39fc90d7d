// Package traffic is the clients behind "load start -kind".
//
// Each host of a load runs one process, which holds a few real client/v3 connections. So
// faults of the network, of DNS and of power hit them, and the client's own retries are under
// test. In that process each kind has its actors: goroutines that draw a request, send it, record
// it in the history, and pause. The seed also draws a mix for the whole load, which leaves some
// features out so that the others meet more often.
//
// Beside the history the package keeps the journal of raft's log, one for each epoch. It
// judges nothing, and knows nothing of the oracles that will.
package traffic

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A Kind is a family of clients.
type Kind string

// The kinds.
const (
	KV         Kind = "kv"
	Watch      Kind = "watch"
	Lease      Kind = "lease"
	Lock       Kind = "lock"
	Auth       Kind = "auth"
	Kubernetes Kind = "kubernetes"
	All        Kind = "all" // a mix that the seed picks
)

// Kinds returns every kind but All.
func Kinds() []Kind { return []Kind{KV, Watch, Lease, Lock, Auth, Kubernetes} }

// The bounds of a rate, in requests a second from all clients together.
const (
	DefaultRate = 100
	MaxRate     = 10_000
)

// Options describe a load. Only Kinds is needed.
type Options struct {
	Kinds []Kind
	Rate  int
	On    []string // the hosts that run clients; by default those of the members
	// For, unless it is zero, is when the clients fall silent until the load is stopped.
	For time.Duration
	// Plain leaves out the requests that few programs send.
	Plain bool
}

const (
	// restartPause is how often a host whose clients have ended is tried again.
	restartPause = 200 * time.Millisecond
	// patience is how long after the heal a client waits for anything. It is longer than
	// TCP takes to give up on a connection, under the client's keep-alive.
	patience = time.Minute
)

// Traffic starts and stops loads, one at a time. It is safe for concurrent use.
type Traffic struct {
	sv     *supervise.Supervisor
	ledger *ledger.Ledger
	seed   uint64

	mu      sync.Mutex
	running *load
	loads   uint64
}

// New must come before the first host, and after the ledger has begun to observe.
func New(sv *supervise.Supervisor, l *ledger.Ledger, seed uint64) *Traffic {
	t := &Traffic{sv: sv, ledger: l, seed: seed}
	sv.AddObserver(t)
	return t
}

// A load is the clients between Start and Stop.
type load struct {
	sv      *supervise.Supervisor
	seed    uint64
	mix     mix
	began   time.Duration
	length  time.Duration // see Options.For
	members []member
	hosts   []*supervise.Host
	login   login

	values  atomic.Int64 // counts those that were made, so that none is made twice
	streams atomic.Uint64
	stop    chan struct{}
	healed  bool // set before stop is closed
	keepers sync.WaitGroup

	epochs
}

func (t *Traffic) current() *load {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.running
}

// IsRunning reports whether a load was started and not stopped.
func (t *Traffic) IsRunning() bool { return t.current() != nil }

// Start starts the clients, and returns at once unless it must turn auth on first.
func (t *Traffic) Start(opts Options) error {
	if !t.sv.Engine.Kind().Can(engine.Functions) {
		return outcome.Unsupported(fmt.Errorf("a load with kinds: %w; run with --engine sim", engine.ErrUnsupported))
	}
	if err := opts.check(); err != nil {
		return err
	}
	t.loads++
	l := &load{sv: t.sv, seed: t.seed + t.loads<<48, length: opts.For, stop: make(chan struct{})}
	l.values.Store(int64(t.loads-1) * 1e7)
	l.mix = drawMix(l.dice(), opts)
	if err := l.findHosts(opts.On); err != nil {
		return err
	}
	if err := l.logIn(); err != nil {
		return err
	}
	l.began = t.sv.Elapsed()
	l.begin(t.sv, t.ledger)
	t.mu.Lock()
	t.running = l
	t.mu.Unlock()
	for _, h := range l.hosts {
		l.keepers.Go(func() { l.keep(h) })
	}
	return nil
}

func (opts Options) check() error {
	if opts.Rate < 0 || opts.Rate > MaxRate {
		return outcome.Badf("the rate is %d; want 1 to %d requests a second", opts.Rate, MaxRate)
	}
	if opts.For < 0 {
		return outcome.Badf("the load is to last %v; want a time above zero", opts.For)
	}
	for _, kind := range opts.Kinds {
		if kind != All && !slices.Contains(Kinds(), kind) {
			return outcome.Badf("unknown kind of load %q; want %q, or some of %q", kind, All, Kinds())
		}
	}
	return nil
}

// keep runs the clients of a host, and starts them again after a loss of power and in each epoch.
func (l *load) keep(h *supervise.Host) {
	for {
		e := l.epoch()
		main := func() { (&process{load: l, epoch: e, host: h}).run() }
		if command, err := h.StartCommand(engine.Spec{Program: engine.Load, Main: main, Output: func(_ engine.Stream, line []byte) {
			h.Record(engine.Load, line)
		}}); err == nil {
			if exit, err := command.Wait(); err == nil && exit.Panic != "" {
				l.sv.Abort(outcome.Cause{Kind: outcome.Panicked, Subject: engine.Load, Quote: exit.Panic}.Failf(
					"a client of the load on %s panicked: %s", h.Name, exit.Panic))
			}
		}
		if supervise.IsClosed(l.stop) || l.sv.Sleep(restartPause) != nil || supervise.IsClosed(l.stop) {
			return
		}
	}
}

// Stop ends the clients, and returns what they saw. If no fault is in force and all their
// members run, they first wait for all that etcd still owes them.
func (t *Traffic) Stop(faultless bool) (Report, error) {
	l := t.current()
	l.healed = faultless && !slices.ContainsFunc(l.members, func(m member) bool {
		r, err := m.service.RunningRun()
		return err != nil || r.IsLeaving()
	})
	l.epoch().history.Stop()
	close(l.stop)
	// A client that is stuck for good has recorded that long before.
	stuck := time.AfterFunc(10*patience, l.epoch().cancel)
	defer stuck.Stop()
	l.keepers.Wait()
	report := l.report()
	t.mu.Lock()
	t.running = nil
	t.mu.Unlock()
	return report, l.logOut()
}

// Peek returns what the clients of a load that still runs have seen so far.
func (t *Traffic) Peek() Report {
	if l := t.current(); l != nil {
		return l.report()
	}
	return Report{}
}

// A Report is all that a load has to show.
type Report struct {
	Kinds  []Kind
	Healed bool // the clients waited for all that they were owed
	Epochs []Record
}

func (l *load) report() Report {
	return Report{Kinds: l.mix.kinds, Healed: l.healed, Epochs: l.records()}
}

// isSilentAt reports whether the load has had its time by then.
func (l *load) isSilentAt(at time.Duration) bool { return l.length > 0 && at >= l.began+l.length }

// dice returns a random stream of its own on each call.
func (l *load) dice() dice {
	return dice{rand.New(rand.NewPCG(l.seed, l.streams.Add(1)*0x9e3779b97f4a7c15))}
}
