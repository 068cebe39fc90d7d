package ledger

import (
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

// Observe follows elections, and the programs that may change the cluster unseen.
func (l *Ledger) Observe(e reports.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case e.Kind == reports.KindLog:
		if _, won := etcdlog.ElectionIn(e.Text); won {
			l.leader = e.Host
		}
	case e.Program == engine.Etcd || e.Program == engine.Client || e.Program == engine.Dig || e.Program == engine.Load:
	case slices.Contains(l.proxies, e.Program): // they only pass on the calls of others
	case e.Program == engine.Sh || e.Program == engine.Bash: // the programs that they run have events of their own
	case e.Kind == reports.KindStart:
		l.outside++
		if changesMembers(e.Program, e.Start.Args) {
			l.blind, l.anyRemoved = true, true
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

// changesMembers tells from its arguments whether a program may change the table.
func changesMembers(program string, args []string) bool {
	switch program {
	case engine.Etcdctl, engine.Etcdutl:
		return slices.Contains(args, "member")
	case engine.Curl:
		return slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "member") })
	}
	return true
}

// Starting notices the starts that begin a new epoch. A restore begins one when a member
// starts on what it wrote, whoever made it and however long ago.
func (l *Ledger) Starting(r *supervise.Run) {
	if r.Service.IsProxy() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if !slices.Contains(l.proxies, r.Service.Program) {
			l.proxies = append(l.proxies, r.Service.Program)
		}
		return
	}
	if !r.IsMember() || r.AwaitsEtcd() {
		return
	}
	cfg, version := r.Config(), r.Host.Version()
	l.mu.Lock()
	earlier := l.runs
	l.runs, l.versions = append(l.runs, r), append(l.versions, version)
	l.mu.Unlock()
	forced := cfg.ForcesNewCluster() && r.HadData
	// If all are down and one begins anew, what the old cluster promised is void.
	refounded := !r.HadData && !cfg.JoinsExisting() && !slices.ContainsFunc(earlier, (*supervise.Run).IsLive) &&
		slices.ContainsFunc(earlier, func(other *supervise.Run) bool { return other.Service == r.Service && wasMember(other) })
	if !forced && !refounded && !r.Restored {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.epoch++
	l.removed = nil // a founder gets the same ID again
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
