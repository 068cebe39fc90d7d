package world

import (
	"context"
	"slices"
	"strings"
	"sync"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/etcdsim/etcdsim/reports"
)

// A model is the member table as etcd has acknowledged it. A call without a clear
// answer may take effect at any later time, or never.
type model struct {
	mu      sync.Mutex
	known   bool // rows is the table; if not, the next current view becomes it
	forced  bool // that view must hold one member
	blind   bool // something may be changing the table unseen
	rows    reports.Table
	doubts  []edit
	changes int // counts all that makes a view that was asked for earlier stale
	calls   int // in flight
}

// An edit is one call to change the table.
type edit struct {
	verb    verb
	id      uint64 // zero for an add that was not answered
	urls    []string
	learner bool
}

type verb int

const (
	adds verb = iota
	promotes
	updates
	removes
)

func (m *model) locked(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.changes++
	change()
}

func (m *model) forget() { m.locked(func() { m.known, m.forced = false, false }) }
func (m *model) force()  { m.locked(func() { m.known, m.forced, m.doubts = false, true, nil }) }

func (m *model) setBlind(blind bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.blind || blind {
		m.known, m.forced, m.blind = false, false, blind
		m.changes++
	}
}

func (m *model) version() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.changes
}

// table returns nil if the table is not known.
func (m *model) table() reports.Table {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.known {
		return nil
	}
	return slices.Clone(m.rows)
}

// holdsExactly reports whether the table is sure to have the URLs of an --initial-cluster.
func (m *model) holdsExactly(initialCluster string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	var held, given []string
	for _, row := range m.rows {
		held = append(held, row.PeerURLs...)
	}
	for peer := range strings.SplitSeq(initialCluster, ",") {
		_, url, _ := strings.Cut(peer, "=")
		given = append(given, url)
	}
	return m.known && m.calls == 0 && !slices.ContainsFunc(m.doubts, func(e edit) bool { return e.verb != promotes }) && sameSet(held, given)
}

func rowAt(table reports.Table, id uint64) int {
	return slices.IndexFunc(table, func(row reports.Member) bool { return row.ID == id })
}

// acknowledge needs m.mu held.
func (m *model) acknowledge(e edit) {
	at := rowAt(m.rows, e.id)
	switch {
	case !m.known:
		m.forced = false
	case e.verb == adds:
		m.rows = append(m.rows, reports.Member{ID: e.id, PeerURLs: e.urls, Learner: e.learner})
	case at < 0:
		m.known = false // it came from an add in doubt, and no view has shown it yet
	case e.verb == promotes:
		m.rows[at].Learner = false
	case e.verb == updates:
		m.rows[at].PeerURLs = e.urls
	default:
		m.rows = slices.Delete(m.rows, at, at+1)
	}
}

// check judges the view of a member that had applied all that was committed at
// version, and adopts it: what was in doubt and shows there has happened.
func (m *model) check(v view, version int) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.changes != version || m.calls > 0 || m.blind {
		return nil
	}
	if m.forced && len(v.table) != 1 {
		return failf("a forced new cluster has kept other members\n%s holds:\n%s", v.host(), v.table)
	}
	if problem := m.departure(v.table); m.known && problem != "" {
		return failf("%s\netcd has acknowledged:\n%s\nbut %s holds:\n%s", problem, m.rows, v.host(), v.table)
	}
	if !m.known || reports.Expect(m.rows).Diff(v.table) != "" {
		m.changes++ // the views taken beside this one may be older
	}
	m.known, m.forced, m.rows = true, false, slices.Clone(v.table)
	return nil
}

// departure says what no call explains about a table, or returns "".
func (m *model) departure(table reports.Table) string {
	doubted := func(verb verb, id uint64, urls []string) bool {
		return slices.ContainsFunc(m.doubts, func(e edit) bool { return e.verb == verb && e.id == id && sameSet(e.urls, urls) })
	}
	for _, got := range table {
		at := rowAt(m.rows, got.ID)
		if at < 0 {
			if !doubted(adds, 0, got.PeerURLs) && !doubted(updates, got.ID, got.PeerURLs) {
				return "the table has a member that was removed or never added"
			}
			continue
		}
		switch want := m.rows[at]; {
		case got.Learner && !want.Learner:
			return "a voter has turned into a learner"
		case !got.Learner && want.Learner && !doubted(promotes, got.ID, nil):
			return "a learner has turned into a voter without a promotion"
		case !sameSet(got.PeerURLs, want.PeerURLs) && !doubted(updates, got.ID, got.PeerURLs):
			return "a member's peer URLs are not the last that were acknowledged"
		}
	}
	for _, want := range m.rows {
		if rowAt(table, want.ID) < 0 && !doubted(removes, want.ID, nil) {
			return "the table lacks a member that was not removed"
		}
	}
	return ""
}

// A witness passes calls on to etcd, and tells the model what came of them.
type witness struct {
	pb.ClusterClient
	probe *probe
}

func (c witness) note(e *edit, call func() error) error {
	j := &c.probe.world.judge
	m := &j.model
	m.locked(func() { m.calls++ })
	err := call()
	version := 0
	m.locked(func() {
		if m.calls--; err == nil {
			m.acknowledge(*e)
		} else if !refused(err) || e.verb == promotes { // a follower reports only the last of the leaders that it asked
			m.doubts, m.forced = append(m.doubts, *e), false
		}
		version = m.changes
	})
	j.mu.Lock()
	on := j.on
	j.mu.Unlock()
	// The member has applied the change before it answers, unless it passed a promotion on to the leader.
	if on && err == nil && e.verb != promotes {
		if v, err := c.probe.view(); err == nil {
			j.violate("member table", m.check(v, version))
		}
	}
	return err
}

// refused reports whether etcd has said that it will not make a change.
func refused(err error) bool {
	return is(err, rpctypes.ErrGRPCUnhealthy, rpctypes.ErrGRPCMemberNotEnoughStarted) ||
		slices.Contains([]codes.Code{codes.InvalidArgument, codes.FailedPrecondition, codes.NotFound, codes.PermissionDenied, codes.Unimplemented}, status.Code(err))
}

func (c witness) MemberAdd(ctx context.Context, req *pb.MemberAddRequest, opts ...grpc.CallOption) (resp *pb.MemberAddResponse, err error) {
	e := &edit{verb: adds, urls: req.PeerURLs, learner: req.IsLearner}
	err = c.note(e, func() (err error) {
		resp, err = c.ClusterClient.MemberAdd(ctx, req, opts...)
		e.id = resp.GetMember().GetID()
		return err
	})
	return resp, err
}

func (c witness) MemberPromote(ctx context.Context, req *pb.MemberPromoteRequest, opts ...grpc.CallOption) (resp *pb.MemberPromoteResponse, err error) {
	err = c.note(&edit{verb: promotes, id: req.ID}, func() (err error) {
		resp, err = c.ClusterClient.MemberPromote(ctx, req, opts...)
		return err
	})
	return resp, err
}

func (c witness) MemberUpdate(ctx context.Context, req *pb.MemberUpdateRequest, opts ...grpc.CallOption) (resp *pb.MemberUpdateResponse, err error) {
	err = c.note(&edit{verb: updates, id: req.ID, urls: req.PeerURLs}, func() (err error) {
		resp, err = c.ClusterClient.MemberUpdate(ctx, req, opts...)
		return err
	})
	return resp, err
}

func (c witness) MemberRemove(ctx context.Context, req *pb.MemberRemoveRequest, opts ...grpc.CallOption) (resp *pb.MemberRemoveResponse, err error) {
	err = c.note(&edit{verb: removes, id: req.ID}, func() (err error) {
		resp, err = c.ClusterClient.MemberRemove(ctx, req, opts...)
		return err
	})
	return resp, err
}
