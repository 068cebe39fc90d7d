package cluster

import (
	"context"
	"fmt"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
)

// The names that [Cluster.Pick] resolves.
const (
	AnyLeader   = "@leader"
	AnyFollower = "@follower"
)

const electionPatience = 10 * time.Second

// Leader asserts that the member holds itself to be the leader.
func (c *Cluster) Leader(host string) error {
	st, err := c.statusOf(host)
	switch {
	case err != nil || probe.Leads(st):
		return err
	case st.Leader == 0:
		return outcome.Failf("want %s to be the leader, but it knows of no leader", host)
	}
	leader := fmt.Sprintf("member %x", st.Leader)
	if table, err := c.Members(MembersOptions{From: host}); err == nil {
		for _, m := range table {
			if m.ID == st.Leader && m.Name != "" {
				leader = m.Name
			}
		}
	}
	return outcome.Failf("want %s to be the leader, but it follows %s", host, leader)
}

// Term returns the raft term that the member is in.
func (c *Cluster) Term(host string) (uint64, error) {
	st, err := c.statusOf(host)
	if err != nil {
		return 0, err
	}
	return st.RaftTerm, nil
}

// Pick returns the host that [AnyLeader] or [AnyFollower] stands for now, and any
// other host's name unchanged. It waits up to 10 s for an election. The leader is
// that of the highest term, and the follower is the first voter that has a leader.
func (c *Cluster) Pick(host string) (picked string, err error) {
	if host != AnyLeader && host != AnyFollower {
		_, err := c.sv.Host(host)
		return host, err
	}
	err = c.sv.Eventually(electionPatience, func() error {
		var term uint64
		var silent string
		var why error
		for _, m := range c.statuses() {
			switch st := m.status; {
			case m.err != nil:
				why = m.err
				silent = fmt.Sprintf("; %s: %s", m.Run.Host.Name, probe.Explain(m.err))
			case host == AnyLeader && probe.Leads(st) && st.RaftTerm > term:
				picked, term = m.Run.Host.Name, st.RaftTerm
			case host == AnyFollower && picked == "" && st.Leader != 0 && !probe.Leads(st) && !st.IsLearner:
				picked = m.Run.Host.Name
			}
		}
		if picked == "" {
			return unseenIfShutOut(why, outcome.Failf("no running member is a %s%s", host[1:], silent))
		}
		return nil
	})
	return picked, err
}

// Elect makes the member the leader, by asking the leader to hand over.
func (c *Cluster) Elect(host string) error {
	if err := c.sv.Running(host); err != nil {
		return err
	}
	if st, err := c.statusOf(host); err == nil && st.IsLearner {
		return outcome.Failf("%s is a learner, and only a voter can lead", host)
	}
	return c.sv.Eventually(stagePatience, func() error {
		st, err := c.statusOf(host)
		if err != nil || probe.Leads(st) {
			return err
		}
		for _, m := range c.statuses() {
			if m.err != nil || !probe.Leads(m.status) || m.status.Header.GetMemberId() != st.Leader {
				continue
			}
			err := m.Run.Probe.Call(probe.RequestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
				_, err := pb.NewMaintenanceClient(conn).MoveLeader(ctx, &pb.MoveLeaderRequest{TargetID: st.Header.GetMemberId()})
				return err
			})
			switch {
			case status.Code(err) == codes.Unimplemented:
				return outcome.Unsupported(fmt.Errorf("etcd %s cannot move its leader; use @leader to act on whichever leads", m.status.Version))
			case err != nil:
				return outcome.Failf("moving the leader from %s to %s: %s", m.Run.Host.Name, host, probe.Explain(err))
			}
		}
		return c.Leader(host)
	})
}
