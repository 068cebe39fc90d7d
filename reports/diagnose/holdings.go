package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// This file says what the events show of the data on each member's disk.

// hasData reports whether the member's last run found or made a log.
func (m *member) hasData() bool { return m.run.Start.HasData || m.run.ID != 0 }

// servedIn reports whether the member served at some moment of a stretch of time.
func (m *member) servedIn(from, to time.Duration) bool {
	for i, span := range m.Spans {
		if span.State.Serving() && span.At < to && (i+1 == len(m.Spans) || m.Spans[i+1].At > from) {
			return true
		}
	}
	return false
}

// mayHoldWrites is false only for data that was made in this run, and has never served.
func (m *member) mayHoldWrites() bool {
	first := m.founding()
	return m.hasData() && (first.Start.HasData || first.Cluster != m.View().Cluster || m.servedIn(first.From, never))
}

// isLearner reports whether the member's own table has it as a learner.
func (m *member) isLearner() bool {
	id := uint64(0)
	for _, r := range m.Runs {
		id = cmp.Or(r.ID, id)
	}
	return slices.ContainsFunc(m.View().Table, func(row reports.Member) bool { return row.ID == id && row.Learner })
}

// wasKilled reports whether etcd ended without the chance to write its database out.
func (m *member) wasKilled() bool {
	return m.run.Exit != nil && (m.run.Exit.Signal == "killed" || m.run.Exit.Panic != "")
}

// logEnd returns the end of the member's raft log, if it has logged that and had no leader since.
func (m *member) logEnd() (end etcdlog.Position, known bool) {
	for _, e := range slices.Backward(m.run.Lines) {
		if news := e.Raft(); news.Kind == etcdlog.RaftLeaderChanged && news.ID != 0 {
			break
		}
		if end, known = e.LogEnd(); known {
			return end, m.run.Lead == 0
		}
	}
	return etcdlog.Position{}, false
}

// silent reports whether the member's log hides which cluster it is in.
func (m *member) silent() bool {
	if m.run.Start.HasData {
		return len(m.View().Table) == 0
	}
	return m.alive() && !slices.ContainsFunc(m.run.Lines, func(e history.Entry) bool { return e.Level == etcdlog.Info })
}

// A lineage is one history of writes. Members of one lineage differ only in how far they have got.
type lineage struct {
	cluster   string
	refounded bool   // the same flags gave an emptied member the ID of its earlier cluster
	droppedBy string // the peer whose forced start left this history behind
	forced    string // the member itself, if it was both forced and left behind
}

func (s *scene) lineage(m *member) lineage {
	first := m.founding()
	l := lineage{cluster: m.View().Cluster}
	l.refounded = !configOf(first).JoinsExisting() && m.servedIn(0, first.From) &&
		slices.ContainsFunc(m.Runs, func(r *history.Run) bool { return r.From < first.From && r.Cluster == l.cluster })
	forced := ""
	for _, peer := range s.members {
		switch {
		case peer.forcedAfter(first.From) == nil:
		case peer == m:
			forced = m.Name
		default:
			l.droppedBy = peer.Name
		}
	}
	if l.droppedBy != "" {
		l.forced = forced
	}
	return l
}

// forcedAfter returns the member's first forced start on existing data after a moment, or nil.
func (m *member) forcedAfter(at time.Duration) *history.Run {
	for _, r := range m.Runs {
		if r.Program == history.Etcd && r.From > at && r.Start.HasData && configOf(r).ForcesNewCluster() {
			return r
		}
	}
	return nil
}

// wentOnWithout returns the members that served while m was down before a forced start.
func (s *scene) wentOnWithout(m *member) []*member {
	return only(s.members, func(peer *member) bool {
		forced := m.forcedAfter(peer.founding().From)
		if peer == m || forced == nil {
			return false
		}
		stopped := time.Duration(0)
		for _, r := range m.Runs {
			if r.Program == history.Etcd && r.Ready && r.From < forced.From {
				stopped = r.To
			}
		}
		return stopped < forced.From && peer.servedIn(stopped, forced.From) && peer.servedIn(forced.From-1, forced.From)
	})
}

// involved returns the members that run, that should, or that one of those lists.
func (s *scene) involved() []*member {
	active := only(s.members, func(m *member) bool { return m.alive() || slices.Contains(s.troubled, m) })
	return only(s.members, func(m *member) bool {
		return slices.ContainsFunc(active, func(a *member) bool { return a == m || s.row(a.View().Table, m) != nil })
	})
}

// isMajority reports whether some members are most of the voters in a table.
func (s *scene) isMajority(members []*member, table reports.Table) bool {
	margin := 0
	for _, row := range table {
		switch {
		case row.Learner:
		case slices.ContainsFunc(members, func(m *member) bool { return m.Host == s.hostOf(row) }):
			margin++
		default:
			margin--
		}
	}
	return margin > 0
}

// leader returns a leader that has a quorum, or nil.
func (s *scene) leader() *member {
	for _, m := range s.members {
		following := only(s.members, func(peer *member) bool { return peer.serving() && peer.run.Lead == m.run.ID })
		if m.Now().State == history.Leader && s.isMajority(following, m.View().Table) {
			return m
		}
	}
	return nil
}

// unused reports whether no process has ever run as an entry of a cluster's table.
func (s *scene) unused(row reports.Member, cluster string) bool {
	return !slices.ContainsFunc(s.members, func(m *member) bool {
		return slices.ContainsFunc(m.Runs, func(r *history.Run) bool { return r.ID == row.ID && r.Cluster == cluster })
	})
}

// only returns the members that fit.
func only(members []*member, fits func(*member) bool) []*member {
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !fits(m) })
}

// without returns the members that are not among others.
func without(members, others []*member) []*member {
	return only(members, func(m *member) bool { return !slices.Contains(others, m) })
}

// named lists members as a sentence does.
func named(members []*member) string {
	var names []string
	for _, m := range members {
		names = append(names, m.Name)
	}
	return enumerate(names)
}
