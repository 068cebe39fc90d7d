package world

import (
	"cmp"
	"context"
	"fmt"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// stagePatience is how long Join and Elect keep trying each of their stages.
const stagePatience = time.Minute

// Join adds each host as a learner, starts it and promotes it, with retries, and
// waits until it is healthy.
func (w *World) Join(hosts ...string) error {
	return w.eachService(hosts, func(s *service) error {
		name, opts := s.host.name, MemberOptions{Learner: true, Retrying: true}
		if w.liveRun(s) != nil {
			return failf("%s is already running; to join it anew, use \"shutdown %s\" and \"wipe %[2]s\" first", s, name)
		}
		defer w.judge.join(s)()
		if err := w.Eventually(stagePatience, func() error { return w.AddMember(name, opts) }); err != nil {
			return err
		}
		return w.Eventually(stagePatience, func() error {
			// A joiner exits when the peer that it asks has not yet applied the addition.
			down := w.Running(name)
			if err := cmp.Or(w.Start(name), down); err != nil {
				return err
			}
			if err := w.Healthy(name); err != nil {
				return err
			}
			if err := w.PromoteMember(name, opts); err != nil {
				return err
			}
			if st, err := w.statusOf(name); err != nil || !st.IsLearner {
				return err
			}
			return failf("%s has not yet learned of its promotion", name)
		})
	})
}

// Elect makes the member the leader, by asking the leader to hand over.
func (w *World) Elect(host string) error {
	if err := w.Running(host); err != nil {
		return err
	}
	if st, err := w.statusOf(host); err == nil && st.IsLearner {
		return failf("%s is a learner, and only a voter can lead", host)
	}
	return w.Eventually(stagePatience, func() error {
		st, err := w.statusOf(host)
		if err != nil || leads(st) {
			return err
		}
		for _, m := range w.statuses() {
			if m.err != nil || !leads(m.status) || m.status.Header.GetMemberId() != st.Leader {
				continue
			}
			err := m.run.probe.call(requestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
				_, err := pb.NewMaintenanceClient(conn).MoveLeader(ctx, &pb.MoveLeaderRequest{TargetID: st.Header.GetMemberId()})
				return err
			})
			if status.Code(err) == codes.Unimplemented {
				return unsupported(fmt.Errorf("etcd %s cannot move its leader; use @leader to act on whichever leads", m.status.Version))
			} else if err != nil {
				return failf("moving the leader from %s to %s: %s", m.run.service.host.name, host, explain(err))
			}
		}
		return w.Leader(host)
	})
}
