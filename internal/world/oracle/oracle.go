// Package oracle checks what must hold under any fault.
//
// An assertion is asked for by a line of a scenario. An oracle needs no such line: once
// the [Judge] is active it follows events, inspects the members every two seconds, and
// keeps the first breach, which fails the run at its end. There are oracles for
//
//   - no exit that nothing asked for;
//   - a member table that follows what etcd acknowledged;
//   - one cluster ID, and one leader in a term;
//   - equal hashes of the keys and values;
//   - a linearizable history of the workload.
//
// Each breach has a typed cause. The package injects nothing, and knows nothing of chaos.
package oracle

import (
	"slices"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

const inspectionInterval = 2 * time.Second

// A Judge holds the state of all oracles. It is safe for concurrent use.
type Judge struct {
	sv      *supervise.Supervisor
	cluster *cluster.Cluster
	ledger  *ledger.Ledger

	// Processes take mu as they log, so it is never held across a call to the supervisor.
	mu     sync.Mutex
	active bool
	breach error // the first
	users  []usersOracle
	runs   []watchedRun
	epoch  epochFacts
}

type usersOracle struct {
	name  string
	check func() error
}

// New returns a judge that follows the world from now on, but is not active yet.
func New(sv *supervise.Supervisor, c *cluster.Cluster, l *ledger.Ledger) *Judge {
	j := &Judge{sv: sv, cluster: c, ledger: l}
	sv.AddObserver(j)
	c.SetAuditor(j)
	return j
}

// Activate turns the oracles on for the rest of the run.
func (j *Judge) Activate() {
	j.mu.Lock()
	wasActive := j.active
	j.active = true
	if !wasActive {
		j.runs = slices.Clone(j.runs)
		for i := range j.runs {
			j.runs[i].endedBefore = !j.runs[i].IsLive()
		}
	}
	j.mu.Unlock()
	if wasActive {
		return
	}
	// Without a quorum this finds nothing out, and the first inspection that does takes its place.
	j.inspect()
	go func() {
		for j.sv.Sleep(inspectionInterval) == nil {
			j.inspect()
		}
	}()
}

// Active reports whether the oracles are on.
func (j *Judge) Active() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.active
}

// Add adds a check of the user's, which each inspection calls.
func (j *Judge) Add(name string, check func() error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.users = append(j.users, usersOracle{name, check})
}

// Err returns the first breach.
func (j *Judge) Err() error {
	j.mu.Lock()
	breach := j.breach
	j.mu.Unlock()
	if breach != nil {
		return breach
	}
	return j.unaskedExit()
}

// report records what an oracle found, if it is the first breach while the oracles are on.
func (j *Judge) report(oracle string, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case err == nil || j.breach != nil || !j.active:
	case outcome.Fatal(err):
		j.breach = err
	default:
		j.breach = breachOf(oracle, err)
	}
}

// breachOf puts the oracle's name before a failure, and keeps its cause.
func breachOf(oracle string, err error) error {
	cause, _ := outcome.CauseOf(err)
	return cause.Failf("oracle %q: %w", oracle, err)
}

// inspect asks every running member once, and judges the answers.
func (j *Judge) inspect() {
	type reading struct {
		cluster.View
		current bool // it had applied all that was committed when the inspection began
	}
	epoch, version := j.ledger.Epoch(), j.ledger.Version()
	var current []*supervise.Run
	for _, rd := range supervise.InParallel(j.sv.StayingMembers(), func(r *supervise.Run) reading {
		current := r.Probe.Read(false) == nil
		v, err := j.cluster.ViewOf(r)
		return reading{v, current && err == nil}
	}) {
		if rd.Run == nil || j.ledger.Epoch() != epoch {
			continue
		}
		j.report("one cluster", j.checkClusterID(rd.View))
		if rd.current {
			current = append(current, rd.Run)
			j.cluster.Adopt(rd.View, version)
		}
	}
	differ, _ := j.cluster.CompareHashes(current) // under faults, a member need not answer
	if j.ledger.Epoch() == epoch {
		j.report("equal hashes", differ)
	}
	j.mu.Lock()
	users := j.users
	j.mu.Unlock()
	for _, o := range users {
		j.report(o.name, o.run())
	}
}

func (o usersOracle) run() error {
	err := o.check()
	if err == nil || outcome.Fatal(err) {
		return err
	}
	return outcome.Cause{Kind: outcome.UsersOracle, Subject: o.name, Quote: err.Error()}.Failf("%w", err)
}
