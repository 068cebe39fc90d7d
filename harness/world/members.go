package world

import (
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/reports"
)

// The names that [World.Pick] resolves.
const (
	AnyLeader   = cluster.AnyLeader
	AnyFollower = cluster.AnyFollower
)

// Pick returns the host that [AnyLeader] or [AnyFollower] stands for now, and any
// other host's name unchanged. It waits up to 10 s for an election. The leader is
// that of the highest term, and the follower is the first voter that has a leader.
func (w *World) Pick(host string) (picked string, err error) { return w.cluster.Pick(host) }

// Healthy asserts that each member serves a linearizable read within 3 s. A
// learner must have a leader and serve a serializable one.
func (w *World) Healthy(hosts ...string) error { return w.cluster.Healthy(hosts...) }

// Leader asserts that the member holds itself to be the leader.
func (w *World) Leader(host string) error { return w.cluster.Leader(host) }

// Term returns the raft term that the member is in.
func (w *World) Term(host string) (uint64, error) { return w.cluster.Term(host) }

// MemberID returns the ID of the host's member, which need not run.
func (w *World) MemberID(host string) (uint64, error) { return w.cluster.MemberID(host) }

// Clusters asserts that the running members, ready or not, hold n different cluster IDs.
func (w *World) Clusters(n int) error { return w.cluster.Clusters(n) }

// Converged asserts that every member is running and healthy, with one cluster
// ID, one member table, and one key-value hash at a common revision. The members
// are the rows of the table, and every running etcd that was not removed.
func (w *World) Converged() error { return w.cluster.Converged() }

// MembersOptions say whose member table is read, and what it must hold. A zero
// field asks nothing.
type MembersOptions struct {
	From string // only this member's, ready or not, in place of every serving voter's
	// Table is the whole table; see [reports.ParseTable].
	Table *reports.Expectation
	// Voters and Learners are exactly the members, by host. Each must have
	// started, which shows in the table as a name and client URLs.
	Voters, Learners []string
	Count            int
}

// Members asserts that every voter that serves clients, and at least one, holds
// a table that fits opts, and that they hold the same. It needs no quorum. It
// returns the table that they agree on, whether or not that fits.
func (w *World) Members(opts MembersOptions) (reports.Table, error) {
	return w.cluster.Members(cluster.MembersOptions(opts))
}

// MemberOptions say how a change of membership is made.
type MemberOptions struct {
	Via     string // the member that gets the call; by default the first running voter on another host
	Learner bool   // for AddMember
	// Retrying accepts a failed call once the table shows the change, since an
	// earlier call may have timed out and still applied.
	Retrying bool
}

// AddMember makes one call to add the host. On success it configures the host
// like its peers, keeping what is already set, to join as existing. It starts nothing.
func (w *World) AddMember(host string, opts MemberOptions) error {
	return w.cluster.AddMember(host, cluster.MemberOptions(opts))
}

// PromoteMember makes one call to turn the host's learner into a voter.
func (w *World) PromoteMember(host string, opts MemberOptions) error {
	return w.cluster.PromoteMember(host, cluster.MemberOptions(opts))
}

// RemoveMember makes one call to remove the host's member. Its data and records stay.
func (w *World) RemoveMember(host string, opts MemberOptions) error {
	return w.cluster.RemoveMember(host, cluster.MemberOptions(opts))
}

// UpdateMember makes one call to replace the member's peer URLs, which commas
// separate. The host's flags stay as they were.
func (w *World) UpdateMember(host, peerURLs string, opts MemberOptions) error {
	return w.cluster.UpdateMember(host, peerURLs, cluster.MemberOptions(opts))
}

// Join adds each host as a learner, starts it and promotes it, with retries, and
// waits until it is healthy.
func (w *World) Join(hosts ...string) error { return w.cluster.Join(hosts...) }

// Elect makes the member the leader, by asking the leader to hand over.
func (w *World) Elect(host string) error { return w.cluster.Elect(host) }
