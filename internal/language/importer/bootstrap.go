package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

// settleBootstrap decides who founds the cluster and who joins it.
func (c *cluster) settleBootstrap() {
	for _, m := range c.members {
		if m.drop("discovery", "discovery-endpoints", "discovery-token") {
			m.drop("discovery-user", "discovery-password", "discovery-cert", "discovery-key", "discovery-cacert", "discovery-proxy")
			m.set("initial-cluster", roster(c.members))
			c.notes.guess("the discovery service, which a scenario cannot reach, lists exactly these members")
		}
		m.joins = m.get("initial-cluster-state") == "existing" || m.learner
	}
	// A container without a volume has no data from an earlier cluster.
	if !slices.ContainsFunc(c.members, func(m *member) bool { return !m.joins || m.container == nil || m.outside(m.dataDir()) != "" }) {
		for _, m := range c.members {
			m.joins = false
		}
	}
	if !slices.ContainsFunc(c.members, func(m *member) bool { return !m.joins }) {
		c.notes.guess("these members, which expect an existing cluster, found it together")
		voters := slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return m.learner })
		if len(voters) == 0 {
			voters = c.members
		}
		for _, m := range voters {
			m.joins = false
			if m.set("initial-cluster-state", "new"); m.get("initial-cluster") != "" && len(m.initialCluster()) != len(voters) {
				m.set("initial-cluster", roster(voters))
			}
		}
	}
	founders := slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return m.joins })
	described := slices.IndexFunc(founders, func(m *member) bool { return m.from != nil })
	for _, m := range c.members {
		switch {
		case m.get("discovery-srv") != "" || m.from != nil:
		case described < 0 && m.get("initial-cluster") == "":
			m.set("initial-cluster", roster(founders))
		case described >= 0:
			// One that is only mentioned founds the cluster if the founders say so.
			m.joins = !c.lists(founders[described], m)
			m.set("initial-cluster-state", "new")
			m.set("initial-cluster", founders[described].get("initial-cluster"))
		}
	}
	// Each joiner lists those before it, so the shortest list comes first.
	slices.SortStableFunc(c.members, func(a, b *member) int { return cmp.Compare(a.joinOrder(), b.joinOrder()) })
	for i, m := range c.members {
		if m.joins && m.get("discovery-srv") == "" && (m.from == nil || m.get("initial-cluster-state") != "existing") && !c.lists(c.members[0], m) {
			m.set("initial-cluster", roster(c.members[:i+1]))
			m.set("initial-cluster-state", "existing")
		}
	}
}

func (m *member) joinOrder() int {
	if !m.joins {
		return -1
	}
	return len(m.initialCluster())
}

// lists reports whether a founder counts m among the first members.
func (c *cluster) lists(founder, m *member) bool {
	return slices.ContainsFunc(append(founder.initialCluster(), c.zone.srvPeers(founder)...), func(p peer) bool { return c.memberFor(p) == m })
}

// roster returns a value for --initial-cluster.
func roster(members []*member) string {
	var entries []string
	for _, m := range members {
		for u := range strings.SplitSeq(cmp.Or(m.get(advertisePeer), etcdconf.Peer.DefaultURL()), ",") {
			entries = append(entries, m.name()+"="+u)
		}
	}
	return strings.Join(entries, ",")
}

// groups returns the members in sets that list, or discover, each other.
func (c *cluster) groups() (groups [][]*member) {
	for _, m := range c.members {
		own := []*member{m}
		groups = slices.DeleteFunc(groups, func(group []*member) bool {
			related := slices.ContainsFunc(group, func(o *member) bool {
				return c.lists(m, o) || c.lists(o, m) || m.get("discovery-srv") != "" && m.get("discovery-srv") == o.get("discovery-srv")
			})
			if related {
				own = slices.Concat(group, own)
			}
			return related
		})
		groups = append(groups, own)
	}
	return groups
}
