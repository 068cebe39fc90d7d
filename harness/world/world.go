// Package world is the Go form of the scenario language: a [World] has one method
// for each command, and knows nothing of scripts or of the engine beneath it.
//
//	err := w.Cluster(world.ClusterOptions{TLS: true}, "n1", "n2", "n3")
//	err = w.Start("n1", "n2", "n3")
//	err = w.Eventually(time.Minute, func() error { return w.Healthy("n1") })
//	err = w.Inject(faults.Isolate{Hosts: []string{"n1"}})
//
// Hosts go by their names. For processes, logs and flags, "n1/agent" stands for the
// program agent on n1. A method that takes several acts on each in turn and
// stops at the first error. Every error is exactly one of [ErrFailed],
// [ErrBadScenario] and [ErrHarness] under [errors.Is]. All methods are safe for
// concurrent use.
//
// # Where to look
//
//   - Hosts: [World.Cluster], [World.AddHost], [World.SetFlags], [World.Service], [World.Cert], [World.AddRecord]
//   - Processes: [World.Start], [World.Shutdown], [World.Crash], [World.Reboot], [World.On], [World.OpenClient]
//   - Membership: [World.Join], [World.AddMember], [World.RemoveMember], [World.Elect]
//   - Assertions: [World.Healthy], [World.Members], [World.Logged], [World.Exited], [World.Converged]
//   - Time: [World.Eventually], [World.Always], [World.After], [World.When], [World.Settle]
//   - Faults: [World.Inject], [World.Anytime], [World.Chaos]
//   - Files: [World.WriteFile], [World.ReadFile]
//
// A test gets its World from harness.Simulate. [Config], [New] and [World.Close] are
// for etcdsim's own use, and may change in any release.
package world

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/reports"
)

// Config is what a world is made of. It is for etcdsim's own use.
type Config struct {
	Engine   engine.Engine
	Dir      string // the engine's work directory
	Seed     uint64
	Programs []string // the user's, which the engine can run
	// Book, if set, makes the choices of Anytime and Chaos in place of Seed.
	Book *schedule.Book
	// Emit, if set, gets every event. Calls do not overlap. It may run in the
	// goroutine of a simulated process, so it must not block or call the World.
	Emit func(reports.Event)
}

// A World is a set of hosts on one network, with a DNS server.
type World struct {
	engine   engine.Engine
	seed     uint64
	programs []string
	began    time.Time
	files    *workDir
	certs    authorities
	dns      *fakedns.Server
	steps    steps
	book     *schedule.Book
	judge    judge
	ctx      context.Context // ends with Close
	cancel   context.CancelFunc

	emitMu sync.Mutex
	sink   func(reports.Event)

	// topology orders the changes to hosts, links and faults. It is held across
	// calls to the engine, and taken before mu.
	topology sync.Mutex
	dnsAddr  netip.Addr
	dnsUp    bool
	active   []faults.Fault // those of the network and DNS

	// mu guards the rest, and the state of hosts, services and runs. Processes take
	// it as they log, so it is never held across a wait or a call to the engine.
	mu             sync.Mutex
	hosts          []*host
	domain         string // of the latest cluster
	user, password string
	removed        []uint64        // the members that RemoveMember removed
	loggedRemoval  bool            // a member has logged one, by whomever
	filled         int             // the keys that Fill has used
	speaksV2       map[string]bool // by version: whether etcdctl needs ETCDCTL_API=3
	load           *load           // nil unless one runs
	loads          int
	logBytes       int
	halted         chan struct{} // nil unless Always waits for it
	broken         error         // why the run cannot go on
}

// New returns an empty world. It is for etcdsim's own use.
func New(cfg Config) (*World, error) {
	root, err := os.OpenRoot(cfg.Dir)
	if err != nil {
		return nil, harnessf("opening the work directory: %w", withoutPath(err))
	}
	w := &World{
		engine:   cfg.Engine,
		seed:     cfg.Seed,
		programs: cfg.Programs,
		book:     cmp.Or(cfg.Book, schedule.NewBook(schedule.Schedule{Seed: cfg.Seed})),
		began:    time.Now(),
		files:    &workDir{root: root, preloaded: map[string]bool{}},
		sink:     cfg.Emit,
		dnsAddr:  netip.AddrFrom4([4]byte{10, 0, 0, 2}),
		domain:   defaultDomain,
		speaksV2: map[string]bool{},
	}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	w.dns = fakedns.New(fakedns.Options{ClientName: w.hostAt, OnQuery: w.noteQuery})
	return w, nil
}

// Close ends the world's own work: its steps, restarts, events and DNS server.
// The processes end when whoever made the engine closes it. It is for etcdsim's own use.
func (w *World) Close() error {
	w.emitMu.Lock()
	w.sink = nil
	w.emitMu.Unlock()
	w.cancel()
	for _, r := range w.liveRuns() {
		r.probe.hangUp()
	}
	if err := errors.Join(w.dns.Close(), w.files.root.Close()); err != nil {
		return harnessf("closing the world: %w", err)
	}
	return nil
}

// Seed returns the seed of the run.
func (w *World) Seed() uint64 { return w.seed }

// Err returns what fails a scenario although no call failed: a panic of a member
// that no [World.Exited] matched and no disk fault explains, a limit that was
// passed, or what an oracle found. Call it at the end, and first when something
// else has failed.
func (w *World) Err() error { return cmp.Or(w.mishap(), w.loadErr()) }

func (w *World) breakage() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken != nil {
		return w.broken
	}
	for _, h := range w.hosts {
		for _, s := range h.services {
			for _, r := range s.panicked {
				if !s.excused(r) {
					return failf("%s panicked: %s\nif that is expected, assert it with \"exited -code=2 %s PATTERN\"", s, r.exit.Panic, h.name)
				}
			}
		}
	}
	return nil
}

// breakDown records an error of background work, which has no caller to return it to.
func (w *World) breakDown(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken == nil {
		w.broken = err
	}
}

func (w *World) emit(event reports.Event) {
	w.judge.observe(event)
	w.emitMu.Lock()
	defer w.emitMu.Unlock()
	if w.sink != nil {
		event.At = time.Since(w.began)
		w.sink(event)
	}
}
