// Package oracle checks what must hold under any fault.
//
// An assertion is asked for by a line of a scenario. An oracle needs no such line: once
// the [Judge] is active it follows events, inspects the members every two seconds and
// at the end, and keeps the first breach of each kind, which fails the run at its end. There are oracles for
//
//   - no exit that nothing asked for;
//   - a member table that follows what etcd acknowledged;
//   - one cluster ID, and one leader in a term;
//   - equal hashes of the keys and values, and no revision that falls behind;
//   - equal leases, users and roles, at the end;
//   - a linearizable history of the workload.
//
// None needs a login or a line of the log. Each breach has a typed cause. The package injects nothing, and knows nothing of chaos.
package oracle

import (
	"cmp"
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
	mu       sync.Mutex
	active   bool
	breaches []error // the first of each kind
	ticking  bool
	users    []Users
	runs     []*watchedRun
	epoch    epochFacts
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
	for _, r := range j.runs {
		if !wasActive && !r.IsLive() {
			r.excused.Store(true)
		}
	}
	j.mu.Unlock()
	if wasActive {
		return
	}
	// Without a quorum this finds nothing out, and the first inspection that does takes its place.
	_, _ = j.inspect()
	j.askUsers()
	j.keepLooking()
}

// keepLooking starts the regular inspections, unless they have begun.
func (j *Judge) keepLooking() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ticking {
		return
	}
	j.ticking = true
	go func() {
		for j.sv.Sleep(inspectionInterval) == nil {
			if j.Active() {
				_, _ = j.inspect() // only the last inspection must get into every member
			}
			j.askUsers()
		}
	}()
}

// Finish has every oracle look once more, and more closely.
func (j *Judge) Finish() {
	if j.Active() {
		j.inspectLast()
	}
	j.askUsers()
}

// Active reports whether the oracles are on.
func (j *Judge) Active() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.active
}

// Err returns the first breach.
func (j *Judge) Err() error { return cmp.Or(j.Breaches()...) }

// Breaches returns the first breach of each kind, and then every exit that nothing asked for.
func (j *Judge) Breaches() []error {
	j.mu.Lock()
	breaches := slices.Clone(j.breaches)
	j.mu.Unlock()
	return append(breaches, j.unaskedExits()...)
}

// report records what one of the built-in oracles found, while those are on.
func (j *Judge) report(oracle string, err error) {
	if j.Active() {
		j.record(oracle, err)
	}
}

// record keeps the first breach of each kind.
func (j *Judge) record(oracle string, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	cause, _ := outcome.CauseOf(err)
	sameKind := func(earlier error) bool {
		other, _ := outcome.CauseOf(earlier)
		return other.Kind == cause.Kind && other.Subject == cause.Subject
	}
	switch {
	case err == nil || slices.ContainsFunc(j.breaches, sameKind):
	case outcome.Fatal(err):
		j.breaches = append(j.breaches, err)
	default:
		j.breaches = append(j.breaches, breachOf(oracle, err, j.sv.Elapsed()))
	}
}

// breachOf puts the oracle's name before a failure, and keeps its cause.
func breachOf(oracle string, err error, now time.Duration) error {
	cause, _ := outcome.CauseOf(err)
	cause.At = now
	return cause.Failf("oracle %q: %w", oracle, err)
}
