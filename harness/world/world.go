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
//   - Faults: [World.Inject], [World.Stall], [World.Anytime], [World.Chaos]
//   - Kubernetes: [World.Apply], [World.Ready], [World.DeletePods], [World.Roll], [World.Scale]
//   - Files: [World.WriteFile], [World.ReadFile]
//
// A test gets its World from harness.Simulate. [Config], [New] and [World.Close] are
// for etcdsim's own use, and may change in any release.
package world

import (
	"cmp"
	"errors"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/background"
	"github.com/etcdsim/etcdsim/internal/world/client"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/infra"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/oracle"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/pods"
	"github.com/etcdsim/etcdsim/internal/world/provision"
	"github.com/etcdsim/etcdsim/internal/world/steady"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/internal/world/traffic"
	"github.com/etcdsim/etcdsim/internal/world/workdir"
	"github.com/etcdsim/etcdsim/internal/world/workload"
	"github.com/etcdsim/etcdsim/reports"
)

// Config is what a world is made of. It is for etcdsim's own use.
type Config struct {
	Engine   engine.Engine
	Dir      string // the engine's work directory
	Seed     uint64
	Programs []string // the user's, which the engine can run
	// Chooser, if set, makes the choices of Anytime and Chaos in place of Seed.
	Chooser *schedule.Chooser
	// Emit, if set, gets every event. Calls do not overlap. It may run in the
	// goroutine of a simulated process, so it must not block or call the World.
	Emit func(reports.Event)
}

// A World is a set of hosts on one network, with a DNS server.
type World struct {
	// World only puts these parts together, and gives their methods public types.
	seed      uint64
	chooser   *schedule.Chooser
	files     *workdir.Dir
	hosts     *supervise.Supervisor
	infra     *infra.Infra
	provision *provision.Provisioner
	pods      *pods.Kubernetes
	ledger    *ledger.Ledger
	cluster   *cluster.Cluster
	clients   *client.Runner
	tasks     *background.Tasks
	workload  *workload.Workload
	traffic   *traffic.Traffic
	writer    *steady.Writer
	judge     *oracle.Judge
}

// New returns an empty world. It is for etcdsim's own use.
func New(cfg Config) (*World, error) {
	files, err := workdir.Open(cfg.Dir)
	if err != nil {
		return nil, err
	}
	w := &World{
		seed:    cfg.Seed,
		chooser: cmp.Or(cfg.Chooser, schedule.NewChooser(schedule.Schedule{Seed: cfg.Seed})),
		files:   files,
		hosts:   supervise.New(supervise.Config{Engine: cfg.Engine, Files: files, Programs: cfg.Programs, Emit: cfg.Emit}),
		ledger:  &ledger.Ledger{},
	}
	w.hosts.AddObserver(w.ledger) // before the judge, which reads it
	w.infra = infra.New(w.hosts, cfg.Seed)
	w.provision = provision.New(w.hosts, w.infra)
	w.pods = pods.New(w.hosts, w.infra, w.provision)
	w.cluster = cluster.New(w.hosts, w.provision, w.ledger)
	w.clients = client.NewRunner(w.hosts)
	w.tasks = background.New(w.hosts)
	w.workload = workload.New(w.hosts, w.ledger, cfg.Seed)
	w.traffic = traffic.New(w.hosts, w.ledger, cfg.Seed)
	w.writer = steady.New(w.hosts)
	w.judge = oracle.New(w.hosts, w.cluster, w.ledger)
	return w, nil
}

// Close ends the world's own work: its steps, restarts, events and DNS server.
// The processes end when whoever made the engine closes it. It is for etcdsim's own use.
func (w *World) Close() error {
	w.hosts.Close()
	if err := errors.Join(w.infra.Close(), w.files.Close()); err != nil {
		return outcome.Harnessf("closing the world: %w", err)
	}
	return nil
}

// Seed returns the seed of the run.
func (w *World) Seed() uint64 { return w.seed }

// Err returns what fails a scenario although no call failed: a panic of a member
// that no [World.Exited] matched and no disk fault explains, a limit that was
// passed, or what an oracle found. Call it at the end, and first when something
// else has failed.
func (w *World) Err() error {
	return cmp.Or(w.unasked(), oracle.CheckHistory(w.workload.Running()), oracle.CheckLoad(w.traffic.Peek(), w.cluster.HostOf))
}

// unasked is Err without the load, which is costly to judge.
func (w *World) unasked() error {
	if err := w.hosts.Err(); err != nil {
		return err
	}
	return w.judge.Err()
}
