package world

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The names that [World.Pick] resolves.
const (
	AnyLeader   = "@leader"
	AnyFollower = "@follower"
)

const electionPatience = 10 * time.Second

// Healthy asserts that each member serves a linearizable read within 3 s. A
// learner must have a leader and serve a serializable one.
func (w *World) Healthy(hosts ...string) error {
	return w.eachService(hosts, func(s *service) error {
		r := w.liveRun(s)
		if r == nil || w.isPaused(r) {
			return w.wrongState(s, "healthy")
		}
		if err := r.probe.health(); err != nil {
			return failf("want %s healthy, but it serves no read: %s", s, explain(err))
		}
		return nil
	})
}

func (p *probe) health() error {
	err := p.read(false)
	if err == nil || !strings.Contains(err.Error(), "not supported for learner") {
		return err
	}
	if st, err := p.status(); err != nil {
		return err
	} else if st.Leader == 0 {
		return errors.New("it is a learner without a leader")
	}
	return p.read(true)
}

func (p *probe) read(serializable bool) error {
	return p.call(readLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
		for {
			_, err := pb.NewKVClient(conn).Range(ctx, &pb.RangeRequest{Key: []byte("health"), Serializable: serializable})
			if !is(err, rpctypes.ErrGRPCLeaderChanged) { // every client retries this one
				return err
			}
		}
	})
}

// status also notes the member's ID.
func (p *probe) status() (resp *pb.StatusResponse, err error) {
	if p.isRemoved() {
		return nil, status.Error(codes.Unavailable, "it was removed from the cluster")
	}
	err = p.call(localLimit, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		resp, err = pb.NewMaintenanceClient(conn).Status(ctx, &pb.StatusRequest{})
		return err
	})
	if err == nil {
		p.world.mu.Lock()
		p.run.service.host.memberID = resp.Header.GetMemberId()
		p.world.mu.Unlock()
	}
	return resp, err
}

// isRemoved spares a removed member the Status call, at which it panics in the
// second before it exits: https://github.com/etcd-io/etcd/issues/21966.
func (p *probe) isRemoved() bool {
	p.world.mu.Lock()
	removals := len(p.world.removed) > 0 || p.world.loggedRemoval
	p.world.mu.Unlock()
	if !removals {
		return false
	}
	v, err := p.view()
	if err != nil {
		return false
	}
	m, listed := p.world.rowOf(p.run.service, v.table)
	return !listed || p.world.wasRemoved(m.ID)
}

func leads(st *pb.StatusResponse) bool { return st.Leader != 0 && st.Leader == st.Header.GetMemberId() }

func (w *World) statusOf(name string) (*pb.StatusResponse, error) {
	s, err := w.service(name)
	if err != nil {
		return nil, err
	}
	r, err := w.runningRun(s)
	if err != nil {
		return nil, err
	}
	st, err := r.probe.status()
	if err != nil {
		return nil, failf("%s does not tell its status: %s", s, explain(err))
	}
	return st, nil
}

// Leader asserts that the member holds itself to be the leader.
func (w *World) Leader(host string) error {
	st, err := w.statusOf(host)
	switch {
	case err != nil || leads(st):
		return err
	case st.Leader == 0:
		return failf("want %s to be the leader, but it knows of no leader", host)
	}
	leader := fmt.Sprintf("member %x", st.Leader)
	if table, err := w.Members(MembersOptions{From: host}); err == nil {
		for _, m := range table {
			if m.ID == st.Leader && m.Name != "" {
				leader = m.Name
			}
		}
	}
	return failf("want %s to be the leader, but it follows %s", host, leader)
}

// Term returns the raft term that the member is in.
func (w *World) Term(host string) (uint64, error) {
	st, err := w.statusOf(host)
	if err != nil {
		return 0, err
	}
	return st.RaftTerm, nil
}

// Pick returns the host that [AnyLeader] or [AnyFollower] stands for now, and any
// other host's name unchanged. It waits up to 10 s for an election. The leader is
// that of the highest term, and the follower is the first voter that has a leader.
func (w *World) Pick(host string) (picked string, err error) {
	if host != AnyLeader && host != AnyFollower {
		_, err := w.host(host)
		return host, err
	}
	err = w.Eventually(electionPatience, func() error {
		var term uint64
		var silent string
		for _, m := range w.statuses() {
			switch st := m.status; {
			case m.err != nil:
				silent = fmt.Sprintf("; %s: %s", m.run.service.host.name, explain(m.err))
			case host == AnyLeader && leads(st) && st.RaftTerm > term:
				picked, term = m.run.service.host.name, st.RaftTerm
			case host == AnyFollower && picked == "" && st.Leader != 0 && !leads(st) && !st.IsLearner:
				picked = m.run.service.host.name
			}
		}
		if picked == "" {
			return failf("no running member is a %s%s", host[1:], silent)
		}
		return nil
	})
	return picked, err
}

type memberStatus struct {
	run    *run
	status *pb.StatusResponse
	err    error
}

func (w *World) statuses() []memberStatus {
	return inParallel(w.runningMembers(), func(r *run) memberStatus {
		st, err := r.probe.status()
		return memberStatus{r, st, err}
	})
}

// runningMembers returns the runs of etcd that are not paused, in the order of their hosts.
func (w *World) runningMembers() []*run {
	var runs []*run
	for _, r := range w.liveRuns() {
		w.mu.Lock()
		if r.isMember() && !r.paused {
			runs = append(runs, r)
		}
		w.mu.Unlock()
	}
	return runs
}
