package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// tableAsOf returns the table that peer held when m's run ended.
func tableAsOf(peer, m *member) reports.Table {
	for _, v := range slices.Backward(peer.Tables) {
		if v.At <= m.run.To {
			return v.Table
		}
	}
	return nil
}

// lists spells a peer's table for evidence.
func lists(peer *member, table reports.Table) string {
	var urls []string
	for _, row := range table {
		urls = append(urls, row.PeerURLs...)
	}
	slices.Sort(urls)
	return peer.Name + " lists " + enumerate(urls)
}

// peers returns the other members that have a table and have not been stopped.
func (s *scene) peers(m *member) []*member {
	return slices.DeleteFunc(slices.Clone(s.members), func(p *member) bool {
		return p == m || p.Now().State == history.Down || len(p.View().Table) == 0
	})
}

// memberCount explains a joiner whose list is not that of the peer that answered.
func (s *scene) memberCount(m *member, said string) {
	var with, lacking *member
	for _, peer := range s.peers(m) {
		if s.row(tableAsOf(peer, m), m) != nil {
			with = peer
		} else {
			lacking = peer
		}
	}
	switch {
	case with != nil && lacking != nil:
		s.found.add(cause{"stale-peer", inIdentity,
			fmt.Sprintf("%s had not yet learned that %s was added, and a joiner believes the first peer that answers.", lacking.Name, m.Name),
			advice(fmt.Sprintf("Start %s again once %s has caught up. Its data can stay.", m.Name, lacking.Name)),
		}, lists(lacking, tableAsOf(lacking, m)), lists(with, tableAsOf(with, m)), said)
	case lacking != nil:
		c := cause{"member-not-added", inIdentity,
			fmt.Sprintf("%s starts as an existing member, but the cluster's table does not hold it.", m.Name),
			advice("Run member add for it, then start it with the settings that the command prints.")}
		s.found.add(c, lists(lacking, tableAsOf(lacking, m)), said)
		if lacking.cfg.ForcesNewCluster() {
			s.found.add(c, lacking.flag("force-new-cluster")+", which drops every other member at each start")
		}
	case with != nil:
		s.found.add(known("member-count").saying(
			fmt.Sprintf("The --initial-cluster of %s is out of date: it does not list the members that the cluster has now.", m.Name),
			advice("List every present member in it, each under a name of its own."),
		), m.flag("initial-cluster"), lists(with, tableAsOf(with, m)), said)
	default:
		s.found.add(known("member-count"), said)
	}
}

// foreignURL explains a table entry that matched nothing in a joiner's list.
func (s *scene) foreignURL(m *member, said string) {
	c := known("peer-url-mismatch")
	for _, peer := range s.peers(m) {
		s.found.add(c, m.flag("initial-cluster"), lists(peer, tableAsOf(peer, m)))
	}
	s.found.add(c, said)
}

// forcedOut returns the peer whose forced start dropped m, if m has died of that.
func (s *scene) forcedOut(m *member) *member {
	if !died(m.run) {
		return nil
	}
	for _, peer := range s.members {
		for _, r := range peer.Runs {
			if peer != m && r.Program == history.Etcd && r.From > m.founding().From && r.From <= m.run.To && configOf(r).ForcesNewCluster() {
				return peer
			}
		}
	}
	return nil
}

// added returns a peer that holds an entry for m which no member has started under.
func (s *scene) added(m *member) *member {
	for _, peer := range s.peers(m) {
		if row := s.row(peer.View().Table, m); row != nil && row.ID != m.run.ID && row.Name == "" && peer.wasAdded(row.ID) {
			return peer
		}
	}
	return nil
}

const never = time.Duration(math.MaxInt64)

// learned returns when an ID first came into the member's table, or never.
func (m *member) learned(id uint64) time.Duration {
	for _, v := range m.Tables {
		if slices.ContainsFunc(v.Table, func(row reports.Member) bool { return row.ID == id }) {
			return v.At
		}
	}
	return never
}

// wasAdded reports whether an ID came into the member's table after it first served on its present data.
func (m *member) wasAdded(id uint64) bool {
	founded := m.founding().From
	ready := slices.IndexFunc(m.Spans, func(sp history.Span) bool { return sp.State.Serving() && sp.At >= founded })
	return ready >= 0 && m.learned(id) != never && m.learned(id) >= m.Spans[ready].At
}

// wrongJoin reports whether m was added to a cluster and then did not start as its new member.
func (s *scene) wrongJoin(m *member, said string) bool {
	peer := s.added(m)
	if peer == nil {
		return false
	}
	id, addedAt := s.row(peer.View().Table, m).ID, never
	for _, other := range s.members {
		addedAt = min(addedAt, other.learned(id))
	}
	entry := fmt.Sprintf("%s lists it as the unstarted member %x, but it runs as %x", peer.Name, id, m.run.ID)
	switch {
	case !m.cfg.JoinsExisting() && !m.run.Start.HasData:
		s.found.add(cause{"added-started-as-new", inIdentity,
			m.Name + " was added to a running cluster, but started with the state new, so it made up IDs of its own.",
			repair{}.of(m),
		}, m.flag("initial-cluster-state"), entry, said)
	case m.run.Start.HasData && m.founding().From < addedAt:
		s.found.add(cause{"old-data", inIdentity,
			m.Name + " was added as a new member, but started on old data, which holds its old identity.",
			repair{}.of(m),
		}, entry, said)
	case peer.learned(m.run.ID) < m.founding().From && m.run.Cluster == peer.run.Cluster:
		s.found.add(cause{"stale-peer", inIdentity,
			m.Name + " took its old, removed ID from a peer that had not yet learned of the new one.",
			repair{first: advice("Wait until every peer has caught up.")}.of(m),
		}, entry, said)
	default:
		return false
	}
	return true
}

// removed explains a member that its peers turn away as removed.
func (s *scene) removed(m *member, said string) {
	if s.wrongJoin(m, said) {
		return
	}
	c := known("member-removed")
	if peer := s.forcedOut(m); peer != nil {
		text := peer.Name + " started with force-new-cluster, which removes every other member, and does so again at each start."
		if others := s.wentOnWithout(peer); len(others) > 0 {
			text += fmt.Sprintf(" %s had gone on while it was down, so %s lacks any write of that time.", named(others), peer.Name)
		}
		s.found.add(cause{"forced-new-cluster", inIdentity, text,
			repair{first: advice("Take --force-new-cluster or ETCD_FORCE_NEW_CLUSTER away from that member."), need: oneCluster},
		}, said)
	} else {
		s.found.add(c.saying(m.Name+" was removed from the cluster, and came back under the same ID.",
			repair{}.of(m)), said)
	}
}

// noPeer explains a joiner that nobody gave the member table.
func (s *scene) noPeer(m *member, said string) {
	c := known("no-peer-serving")
	waiting := func(p *member) bool { return p.cfg.JoinsExisting() && !p.run.Start.HasData && p.run.Cluster == "" }
	if !slices.ContainsFunc(s.members, func(p *member) bool { return !waiting(p) }) {
		s.found.add(cause{"all-existing", inIdentity,
			"Every member has an empty data directory and the state existing, so each waits for a cluster that none will found.",
			repair{first: advice("If the data is only mislaid, as on volumes that are not mounted, start them on that. If there never was any, or no backup is left, start them with --initial-cluster-state=new. Otherwise:"), need: anyData},
		}, m.flag("initial-cluster-state"), said)
		return
	}
	var down []string
	for _, peer := range s.members {
		i := slices.IndexFunc(peer.Spans, func(sp history.Span) bool { return sp.At > m.run.To })
		if i < 0 {
			i = len(peer.Spans)
		}
		switch then := peer.Spans[max(i-1, 0)]; {
		case peer == m:
		case then.State == history.Down || then.State == history.Paused:
			down = append(down, fmt.Sprintf("%s was %s from %s", peer.Name, then.State, history.Seconds(then.At)))
		default:
			s.found.add(c, said) // a peer ran, so the cause lies between them
			return
		}
	}
	s.found.add(c.saying(
		m.Name+" started while no other member was running. A joiner asks for the member table once, and exits if nobody answers.",
		advice("Start it again while a voter serves."),
	), append(down, said)...)
}

// clusterIDs explains members that dial each other under different cluster IDs.
func (s *scene) clusterIDs(said string) {
	for _, a := range s.troubled {
		if s.wrongJoin(a, said) {
			return
		}
	}
	for _, a := range s.troubled {
		for _, b := range s.members {
			if a.run.Cluster == "" || b.run.Cluster == "" || a.run.Cluster == b.run.Cluster || !b.alive() && !slices.Contains(s.troubled, b) {
				continue
			}
			ids := fmt.Sprintf("%s is in cluster %s, and %s in %s", a.Name, a.run.Cluster, b.Name, b.run.Cluster)
			ca, cb := configOf(a.founding()), configOf(b.founding())
			switch {
			case s.found.has("srv-wrong-scheme") || s.srvSplit(a, b):
				s.found.add(known("cluster-id-mismatch").saying("The members belong to different clusters, as the cluster ID comes from the list of peers that each found.",
					repair{first: advice("Cure the cause above."), need: oneCluster}), ids, said)
			case a.founding().Cluster == "" || b.founding().Cluster == "" || ca.JoinsExisting() || cb.JoinsExisting():
				s.found.add(recognize("cluster ID mismatch").hedged(), ids, said)
			case a.run.Start.HasData && !slices.Equal(ca.founders(), a.cfg.founders()) || ca.Token() != a.cfg.Token():
				s.found.add(cause{"old-data", inIdentity,
					a.Name + " started on the data of an earlier cluster, and etcd ignores the --initial flags when it finds data.",
					repair{need: oneCluster},
				}, ids, said)
			case ca.Token() != cb.Token():
				s.found.add(cause{"token-differs", inIdentity,
					"The members first started with different values of --initial-cluster-token, so they founded different clusters.",
					repair{first: advice("Give all the same token."), need: oneCluster},
				}, a.Name+" had "+ca.show("initial-cluster-token"), b.Name+" had "+cb.show("initial-cluster-token"), ids, said)
			case strings.Join(ca.founders(), ",") != strings.Join(cb.founders(), ","):
				s.found.add(cause{"initial-cluster-differs", inIdentity,
					"The members first started with different lists in --initial-cluster, so they founded different clusters.",
					repair{first: advice("Give all the same list."), need: oneCluster},
				}, a.Name+" had "+ca.show("initial-cluster"), b.Name+" had "+cb.show("initial-cluster"), ids, said)
			default:
				s.found.add(recognize("cluster ID mismatch").hedged(), ids, said)
			}
			return
		}
	}
}

// memberIDs explains peers that do not know each other's IDs. Every join logs
// that for a moment, so it takes a member that does run under the wrong one.
func (s *scene) memberIDs(said string) {
	for _, m := range s.troubled {
		for _, peer := range s.peers(m) {
			row := s.row(peer.View().Table, m)
			if row == nil || m.run.ID == 0 || row.ID == m.run.ID || peer.run.Cluster != m.run.Cluster || s.wrongJoin(m, said) {
				continue
			}
			s.found.add(known("member-id-mismatch"), fmt.Sprintf("%s runs as %x, but %s lists it as %x", m.Name, m.run.ID, peer.Name, row.ID), said)
		}
	}
}
