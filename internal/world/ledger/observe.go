package ledger

import (
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

// Observe follows elections, removals, and the programs that may change the cluster unseen.
func (l *Ledger) Observe(e reports.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case e.Kind == reports.KindLog:
		if _, won := etcdlog.ElectionIn(e.Text); won {
			l.leader = e.Host
		}
		l.anyRemoved = l.anyRemoved || e.Program == engine.Etcd && etcdlog.RemovesMember(e.Text)
	case e.Program == engine.Etcd || e.Program == engine.Client || e.Program == engine.Dig || e.Program == engine.Load:
	case e.Kind == reports.KindStart:
		l.outside++
		restores, changesMembers := intent(e.Program, e.Start.Args)
		if restores {
			l.epoch++
		}
		if restores || changesMembers {
			l.blind = true
			l.forgetTable()
		}
	case e.Kind == reports.KindExit:
		// Exits do not say which start they belong to, so this waits until none is left.
		l.outside = max(0, l.outside-1)
		if l.outside == 0 && l.blind {
			l.blind = false
			l.forgetTable()
		}
	}
}

// intent tells from its arguments what a program may do.
func intent(program string, args []string) (restores, changesMembers bool) {
	mentions := func(word string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, word) })
	}
	switch program {
	case engine.Etcdctl, engine.Etcdutl:
		return slices.Contains(args, "snapshot") && slices.Contains(args, "restore"), slices.Contains(args, "member")
	case engine.Curl:
		return false, mentions("member")
	}
	return mentions("restore"), true
}

// Starting notices the starts that begin a new epoch.
func (l *Ledger) Starting(r *supervise.Run) {
	cfg := r.Config()
	l.mu.Lock()
	earlier := l.runs
	l.runs = append(l.runs, r)
	l.mu.Unlock()
	forced := cfg.ForcesNewCluster() && r.HadData
	// If all are down and one begins anew, what the old cluster promised is void.
	refounded := !r.HadData && !cfg.JoinsExisting() && !slices.ContainsFunc(earlier, (*supervise.Run).IsLive) &&
		slices.ContainsFunc(earlier, func(other *supervise.Run) bool { return other.Service == r.Service && wasMember(other) })
	if !forced && !refounded {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.epoch++
	l.forgetTable()
	if forced {
		l.table.Forced, l.table.Doubts = true, nil
	}
}

// wasMember guesses, without asking, whether a run was part of a cluster.
func wasMember(r *supervise.Run) bool {
	end := r.End()
	return r.HadData || end != nil && end.Asked
}
