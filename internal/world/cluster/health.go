package cluster

import (
	"errors"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// Healthy asserts that each member serves a linearizable read. A learner must have a
// leader and serve a serializable one.
func (c *Cluster) Healthy(hosts ...string) error {
	return c.sv.EachService(hosts, func(s *supervise.Service) error {
		r := s.Live()
		if r == nil || r.IsPaused() {
			return s.WrongState("healthy")
		}
		if err := c.serves(r); err != nil {
			why := probe.Explain(err)
			return unseenIfShutOut(err, outcome.Cause{Kind: outcome.Unhealthy, Quote: why}.Failf("want %s healthy, but it serves no read: %s", s, why))
		}
		return nil
	})
}

func (c *Cluster) serves(r *supervise.Run) error {
	_, err := r.Probe.Read(false)
	if !probe.IsLearners(err) {
		return err
	}
	if c.isRemoved(r) {
		return errors.New("it was removed from the cluster")
	}
	if _, err = r.Probe.Read(true); probe.Is(err, rpctypes.ErrGRPCNoLeader) {
		return errors.New("it is a learner without a leader")
	}
	return err
}

// LedTerm returns the term in which a member is sure to lead, or zero. Just after an election
// etcd pairs the new role with the old term, so this asks before and after a linearizable read.
func (c *Cluster) LedTerm(r *supervise.Run) uint64 {
	before, err := r.Probe.LedTerm()
	if err != nil || before == 0 {
		return 0
	}
	if _, err := r.Probe.Read(false); err != nil {
		return 0
	}
	if after, err := r.Probe.LedTerm(); err != nil || after != before {
		return 0
	}
	return before
}

// status also notes the member's ID.
func (c *Cluster) status(r *supervise.Run) (*pb.StatusResponse, error) {
	if c.isRemoved(r) {
		return nil, status.Error(codes.Unavailable, "it was removed from the cluster")
	}
	st, err := r.Probe.Status()
	if err == nil {
		c.memberIDs.Set(r.Host, st.Header.GetMemberId())
	}
	return st, err
}

// isRemoved spares a removed member the Status call, at which it panics in the
// second before it exits: https://github.com/etcd-io/etcd/issues/21966.
func (c *Cluster) isRemoved(r *supervise.Run) bool {
	if !c.ledger.AnyRemoved() {
		return false
	}
	v, err := c.ViewOf(r)
	if err != nil {
		return false
	}
	m, listed := c.RowOf(r.Service, v.Table)
	return !listed || c.ledger.WasRemoved(m.ID)
}

func (c *Cluster) statusOf(host string) (*pb.StatusResponse, error) {
	r, err := c.runningRun(host)
	if err != nil {
		return nil, err
	}
	st, err := c.status(r)
	if err != nil {
		return nil, noAnswer(r.Service, "status", err)
	}
	return st, nil
}

type memberStatus struct {
	Run    *supervise.Run
	status *pb.StatusResponse
	err    error
}

func (c *Cluster) statuses() []memberStatus {
	return supervise.InParallel(c.sv.RunningMembers(), func(r *supervise.Run) memberStatus {
		st, err := c.status(r)
		return memberStatus{r, st, err}
	})
}
