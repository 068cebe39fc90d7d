package world

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/background"
	"github.com/etcdsim/etcdsim/internal/world/chaos"
	"github.com/etcdsim/etcdsim/internal/world/client"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/infra"
	"github.com/etcdsim/etcdsim/internal/world/oracle"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

const defaultChaos = 30 * time.Second

// Inject applies a fault. Faults add up, and last until their area is healed.
func (w *World) Inject(fault faults.Fault) error { return w.infra.Inject(fault) }

// ChaosOptions bound what [World.Chaos] does.
type ChaosOptions struct {
	For   time.Duration // no step begins later than this; 30 s by default
	Kinds []faults.Kind // [faults.DefaultKinds] if empty
	// Background schedules the faults and their ends as concurrent steps, and
	// returns at once. It allows only the default kinds.
	Background bool
	// KeepSettings leaves the members' flags and variables as they are.
	KeepSettings bool
	// AtOnce, if above zero, is the most faults that may be in force together.
	AtOnce int
	// Versions are the releases between which [faults.KindVersions] moves members, beside those
	// that they have. If it is empty, they are all that [World.SetVersion] was given, and the
	// run's own if that makes only one.
	Versions []string
	// Hosts are cut off and lose power too, and their services are paused, killed and restarted.
	Hosts []string
	// Programs are paused, killed and restarted wherever they run as services, and their hosts are cut off.
	Programs []string
}

// Chaos turns on the oracles, and takes steps that the seed picks. Then it ends
// every fault and starts every member that is down. It may leave members of its
// own in the cluster, and flags such as --snapshot-count on the others.
func (w *World) Chaos(opts ChaosOptions) error {
	if slices.Contains(opts.Kinds, faults.KindDisk) && !w.hosts.Engine.Kind().Can(engine.DiskFaults) {
		return outcome.Unsupported(fmt.Errorf("chaos with faults of disks: %w; run with --engine sim", engine.ErrUnsupported))
	}
	if len(opts.Kinds) == 0 {
		opts.Kinds = faults.DefaultKinds()
	}
	for _, kind := range opts.Kinds {
		if !slices.Contains(faults.EveryKind(), kind) {
			return outcome.Badf("unknown kind of fault %q; want one of %v", kind, faults.EveryKind())
		}
		if opts.Background && !slices.Contains(faults.DefaultKinds(), kind) {
			return outcome.Badf("%s follows what etcd does, so it cannot run in the background; give it a chaos of its own", kind)
		}
	}
	if len(opts.Versions) > 0 && !slices.Contains(opts.Kinds, faults.KindVersions) {
		return outcome.Badf("chaos has releases to move between, but not the kind %s; add that", faults.KindVersions)
	}
	if opts.For < 0 {
		return outcome.Badf("chaos cannot last for %v; want a duration above zero", opts.For)
	}
	plan, record := w.chooser.Plan(cmp.Or(opts.For, defaultChaos), opts.Kinds)
	if opts.KeepSettings {
		plan.Flags = nil
		record.DropFlags()
	}
	return chaos.Run(chaos.World{
		Target: stepTarget{w.hosts, w.infra, w.cluster, w.clients, w.tasks, w.judge, plan.Line},
		Failed: func() bool { return w.unasked() != nil },
		AtOnce: opts.AtOnce, Versions: opts.Versions, ClientHosts: opts.Hosts, Programs: opts.Programs,
		Hosts: w.hosts, Infra: w.infra, Provision: w.provision, Cluster: w.cluster, Ledger: w.ledger,
	}, plan, record, opts.Background)
}

// A stepTarget is the world's parts, for the steps that one line of a script makes.
type stepTarget struct {
	*supervise.Supervisor
	*infra.Infra
	*cluster.Cluster
	*client.Runner
	*background.Tasks
	judge *oracle.Judge
	line  int
}

// AddHost is that of Infra, which installs the host's files as well.
func (t stepTarget) AddHost(name string, addrs ...netip.Addr) error {
	return t.Infra.AddHost(name, addrs...)
}

func (t stepTarget) Oracles() error {
	t.judge.Activate()
	return nil
}

func (t stepTarget) Announce(text string) {
	t.Emit(reports.Event{Kind: reports.KindStep, Line: t.line, Text: text})
}
