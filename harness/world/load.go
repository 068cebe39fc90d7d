package world

import (
	"cmp"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/oracle"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/traffic"
	"github.com/etcdsim/etcdsim/reports"
)

// A LoadKind is a family of clients, with the guarantees that they put to the test.
type LoadKind string

// The kinds.
const (
	LoadKV         LoadKind = "kv"         // the whole KV API, and compaction
	LoadWatch      LoadKind = "watch"      // watches of every form, and writes for them to see
	LoadLease      LoadKind = "lease"      // grants, renewals, revocations and expiry
	LoadLock       LoadKind = "lock"       // the mutex and election recipes, with fencing
	LoadAuth       LoadKind = "auth"       // users, roles and permissions that change while they are used
	LoadKubernetes LoadKind = "kubernetes" // the API server's pattern
	LoadAll        LoadKind = "all"        // a mix that the seed picks
)

// LoadOptions describe a load of real client/v3 clients.
type LoadOptions struct {
	Kinds []LoadKind // LoadAll if empty
	Rate  int        // requests a second from all clients together; 100 by default
	On    []string   // the hosts that run the clients; by default those of the members
	// For, unless it is zero, is when the clients fall silent until [World.StopLoad].
	For time.Duration
	// Plain leaves out odd and invalid arguments, nested transactions, and those that both read and write.
	Plain bool
}

// StartLoadWith starts clients on hosts, where faults can hit them. [World.StopLoad] then
// judges all that they saw by a model of etcd. They use keys that begin with "~", and compact
// the whole store. It implies [World.DemandShutdowns], and needs the simulator.
func (w *World) StartLoadWith(opts LoadOptions) error {
	if err := w.noLoad(); err != nil {
		return err
	}
	kinds := []traffic.Kind{traffic.All}
	if len(opts.Kinds) > 0 {
		kinds = nil
	}
	for _, kind := range opts.Kinds {
		kinds = append(kinds, traffic.Kind(kind))
	}
	w.hosts.DemandShutdowns()
	return w.traffic.Start(traffic.Options{Kinds: kinds, Rate: opts.Rate, On: opts.On, For: opts.For, Plain: opts.Plain})
}

func (w *World) noLoad() error {
	if w.traffic.IsRunning() || w.workload.Running() != nil {
		return outcome.Badf("the load is already running; end it with \"load stop\" first")
	}
	return nil
}

func (w *World) stopTraffic() error {
	report, stopErr := w.traffic.Stop(len(w.infra.Heals()) == 0)
	summary, idle := oracle.SumUp(report)
	w.hosts.Emit(reports.Event{Kind: reports.KindOutput, Text: summary + "\n"})
	return cmp.Or(oracle.CheckLoad(report, w.cluster.HostOf), idle, stopErr)
}
