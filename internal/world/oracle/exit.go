package oracle

import (
	"slices"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A watchedRun is a run of a member, with what was true when it began.
type watchedRun struct {
	*supervise.Run
	// mustJoin says that it was to join a cluster that had acknowledged exactly
	// the members that it was configured with, and that nothing would retry.
	mustJoin    bool
	endedBefore bool // the oracles were turned on
}

// Starting hears of each run before it begins.
func (j *Judge) Starting(r *supervise.Run) {
	cfg := r.Config()
	mustJoin := !r.HadData && cfg.JoinsExisting() && !r.Retried && !j.ledger.IsJoining(r.Service) &&
		j.ledger.HoldsExactly(cfg.InitialPeerURLs())
	j.mu.Lock()
	defer j.mu.Unlock()
	j.runs = append(j.runs, watchedRun{Run: r, mustJoin: mustJoin})
}

// unaskedExit finds a member that ended by itself, neither by design nor as the scenario
// asserted. Panics are the supervisor's to report.
func (j *Judge) unaskedExit() error {
	j.mu.Lock()
	active, runs := j.active, j.runs
	j.mu.Unlock()
	if !active {
		return nil
	}
	for _, r := range runs {
		end := r.End()
		if r.endedBefore || end == nil || end.Asked || end.Requeued || end.Panic != "" || r.byDesign(end) || r.wasAsserted(runs) {
			continue
		}
		return outcome.Cause{Kind: outcome.Exited, Quote: etcdlog.LastWords(end.Log)}.Failf(
			"oracle \"no exit\": %s %s\nif that is expected, assert it with \"exited %s PATTERN\"", r.Service, r.Ending(), r.Host.Name)
	}
	return nil
}

// wasAsserted reports whether the scenario expected this exit, or that of an automatic restart before or after it.
func (r watchedRun) wasAsserted(runs []watchedRun) bool {
	return slices.ContainsFunc(runs, func(other watchedRun) bool {
		end := other.End()
		return end != nil && end.Asserted && other.Service == r.Service && other.Request == r.Request
	})
}

// byDesign reports whether etcd is meant to exit in the run's situation.
func (r watchedRun) byDesign(end *supervise.End) bool {
	lastWords := etcdlog.LastWords(end.Log)
	switch {
	case end.MetDiskFault && slices.ContainsFunc(end.Log, etcdlog.BlamesDisk):
		return true
	case slices.ContainsFunc(end.Log, etcdlog.WasRemoved):
		return true
	case r.HadData:
		return false
	case r.mustJoin && etcdlog.CountsOtherMembers(lastWords):
		return false
	}
	return etcdlog.GivesUpFirstStart(lastWords)
}
