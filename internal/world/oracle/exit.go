package oracle

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/etcd/etcddata"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A watchedRun is a run of a service, with what was true when it began.
type watchedRun struct {
	*supervise.Run
	// mustJoin says that it was to join a cluster that had acknowledged exactly
	// the members that it was configured with, and that nothing would retry.
	mustJoin bool
	excused  atomic.Bool // it ended by design, or before the oracles were turned on
}

// Starting hears of each run before it begins.
func (j *Judge) Starting(r *supervise.Run) {
	cfg := r.Config()
	mustJoin := !r.HadData && cfg.JoinsExisting() && !r.Retried && !j.ledger.IsJoining(r.Service) &&
		j.ledger.HoldsExactly(cfg.InitialPeerURLs())
	j.mu.Lock()
	defer j.mu.Unlock()
	// A program that embeds etcd is heard of again. Others may be reading the old list.
	j.runs = slices.DeleteFunc(slices.Clone(j.runs), func(other *watchedRun) bool { return other.Run == r })
	j.runs = append(j.runs, &watchedRun{Run: r, mustJoin: mustJoin})
}

// unaskedExits finds the services that ended by themselves, neither by design nor as the scenario
// asserted. Panics are the supervisor's to report.
func (j *Judge) unaskedExits() (exits []error) {
	j.mu.Lock()
	active, runs := j.active, j.runs
	j.mu.Unlock()
	if !active {
		return nil
	}
	for _, r := range runs {
		end := r.End()
		if r.excused.Load() || end == nil || end.Asked || end.Requeued || end.Panic != "" || r.wasAsserted(runs) {
			continue
		}
		if j.byDesign(r, end) {
			r.excused.Store(true)
			continue
		}
		exits = append(exits, outcome.Cause{Kind: outcome.Exited, Quote: etcdlog.LastWords(end.Log)}.Failf(
			"oracle \"no exit\": %s %s\nif that is expected, assert it with \"exited %s PATTERN\"", r.Service, r.Ending(), r.Service.Arguments()))
	}
	return exits
}

// wasAsserted reports whether the scenario expected this exit, or that of an automatic restart before or after it.
func (r *watchedRun) wasAsserted(runs []*watchedRun) bool {
	return slices.ContainsFunc(runs, func(other *watchedRun) bool {
		end := other.End()
		return end != nil && end.Asserted && other.Service == r.Service && other.Request == r.Request
	})
}

// byDesign reports whether the program is meant to exit in the run's situation.
func (j *Judge) byDesign(r *watchedRun, end *supervise.End) bool {
	switch {
	case end.MetDiskFault && (r.Config().LogFile() != "" || slices.ContainsFunc(end.Log, etcdlog.BlamesDisk)):
		return true // a log file on a broken disk takes no line
	case end.Forced:
		return true
	case !r.IsMember():
		return end.Code == 0 || end.LostChild
	case j.wasRemoved(r.MemberID()) || slices.ContainsFunc(end.Log, etcdlog.WasRemoved):
		return true
	}
	return !r.HadData && r.gaveUpOnOthers(end)
}

// wasRemoved reports whether the harness has removed a member, or some member's database says that someone has.
func (j *Judge) wasRemoved(id uint64) bool {
	return id != 0 && (j.ledger.WasRemoved(id) || slices.ContainsFunc(j.sv.Hosts(), func(h *supervise.Host) bool {
		store, err := h.Member().Store(etcddata.Options{})
		return err == nil && slices.Contains(store.Removed, id)
	}))
}

// gaveUpOnOthers reports whether a first start ended for what peers, DNS or discovery told it.
// It rests on the configuration and on the fatal line, which every log level shows.
func (r *watchedRun) gaveUpOnOthers(end *supervise.End) bool {
	cfg, lastWords := r.Config(), etcdlog.LastWords(end.Log)
	switch {
	case r.mustJoin && etcdlog.CountsOtherMembers(lastWords):
		return false
	case etcdlog.BlamesPeers(lastWords):
		return true
	case !cfg.Discovers():
		return hasPeerNames(cfg) && etcdlog.BlamesResolver(lastWords)
	case cfg.QuietedBy() != "" && end.Code == 1 && !slices.ContainsFunc(end.Log, etcdlog.IsFatal):
		return true // etcd reports some failures of discovery with a mere warning
	}
	return etcdlog.BlamesDiscovery(lastWords) || etcdlog.BlamesResolver(lastWords)
}

// hasPeerNames reports whether a start has to resolve a name.
func hasPeerNames(cfg etcdconf.Config) bool {
	urls := append(etcdconf.ParseURLs(strings.Join(cfg.InitialPeerURLs(), ",")), cfg.AdvertisedURLs(etcdconf.Peer)...)
	return slices.ContainsFunc(urls, func(u *url.URL) bool {
		_, err := netip.ParseAddr(u.Hostname())
		return err != nil && !etcdconf.IsLoopback(u)
	})
}
