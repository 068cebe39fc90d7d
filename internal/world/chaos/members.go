package chaos

import (
	"cmp"
	"slices"

	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A member is a host whose etcd is, was or will be in the table.
type member struct {
	service *supervise.Service
	name    string
	tag     uint32 // for [schedule.Rank]

	added     bool // chaos made the host
	learner   bool
	unproven  bool // it was not yet seen to serve, so it may still need --initial-cluster
	unstarted bool // it is in the table, and waits for its first start
	unlisted  bool // it is not in the table

	respelled bool     // portable is known
	portable  []string // its flags that depend on the release, as the newest spells them
}

// findMembers takes those of the table, or else the hosts that are set up to form one.
func (o *operator) findMembers() {
	table := o.Ledger.Rows()
	for i, h := range o.Hosts.Hosts() {
		s := h.Member()
		configured := s.Config().NamesPeers()
		row, listed := o.Cluster.RowOf(s, table)
		if listed && (configured || s.HasRun()) || table == nil && (configured || s.Live() != nil) {
			o.members = append(o.members, &member{
				service: s, name: h.Name, tag: uint32(i), learner: row.Learner, unproven: len(row.ClientURLs) == 0,
			})
		}
	}
	if len(o.members) > 0 {
		return
	}
	// A single node needs no word about peers.
	for i, h := range o.Hosts.Hosts() {
		if cfg := h.Member().Config(); len(cfg.Flags)+len(cfg.Env) > 0 || h.Member().HasRun() {
			o.members = []*member{{service: h.Member(), name: h.Name, tag: uint32(i), unproven: true}}
			return
		}
	}
}

// listed returns the members in the table that fit.
func (o *operator) listed(fits func(*member) bool) []*member {
	return slices.DeleteFunc(slices.Clone(o.members), func(m *member) bool { return m.unlisted || !fits(m) })
}

func (o *operator) all() []*member { return o.listed(func(*member) bool { return true }) }

func (o *operator) voters() []*member { return o.listed(func(m *member) bool { return !m.learner }) }

// choose returns nil if there is no candidate.
func choose(who uint32, candidates []*member) *member {
	if len(candidates) == 0 {
		return nil
	}
	return slices.MaxFunc(candidates, func(a, b *member) int {
		return cmp.Compare(schedule.Rank(who, a.tag), schedule.Rank(who, b.tag))
	})
}

func namesOf(members []*member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.name
	}
	return names
}

// variant takes one choice among n from an intent. Zero is the plainest.
func variant(intent *schedule.Intent, n int) int {
	choice := intent.Variant % uint32(n)
	intent.Variant /= uint32(n)
	return int(choice)
}
