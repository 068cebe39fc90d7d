package cluster

import (
	"context"
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

// MemberOptions say how a change of membership is made.
type MemberOptions struct {
	Via     string
	Learner bool
	// Retrying accepts a failed call once the table shows the change.
	Retrying bool
}

// A change is one call about the member on a host.
type change struct {
	*Cluster
	opts    MemberOptions
	subject *supervise.Service
	via     View // of the member that gets the call
	edit    ledger.Edit
}

// prepare finds a member that can take a call about a host.
func (c *Cluster) prepare(verb ledger.Verb, host string, opts MemberOptions) (*change, error) {
	s, err := c.sv.Service(host)
	if err != nil {
		return nil, err
	}
	ch := &change{Cluster: c, opts: opts, subject: s, edit: ledger.Edit{Verb: verb}}
	if opts.Via != "" {
		ch.via, err = c.viewFrom(opts.Via)
		return ch, err
	}
	// The host itself is the last resort, so that a lone member can be updated.
	candidates := slices.DeleteFunc(c.sv.RunningMembers(), func(r *supervise.Run) bool { return r.Service == s })
	if r, err := s.RunningRun(); err == nil {
		candidates = append(candidates, r)
	}
	for _, r := range candidates {
		ch.via, err = c.ViewOf(r)
		if err == nil && c.votes(ch.via) {
			return ch, nil
		}
	}
	return nil, outcome.Failf("no running voter can take the call about %s", host)
}

// prepareFor is prepare for a host that must have a member. It remembers that member's
// ID, since its URLs may be about to change. A table that lacks the member may lag, so
// etcd is left to judge the last known ID.
func (c *Cluster) prepareFor(verb ledger.Verb, host string, opts MemberOptions) (*change, error) {
	ch, err := c.prepare(verb, host, opts)
	if err != nil {
		return nil, err
	}
	h := ch.subject.Host
	if m, listed := c.RowOf(ch.subject, ch.via.Table); listed {
		c.memberIDs.Set(h, m.ID)
	}
	ch.edit.ID = c.memberIDs.Get(h)
	if ch.edit.ID == 0 {
		return nil, outcome.Failf("member not found: %s is not in the table of %s", h.Name, ch.via.Host())
	}
	return ch, nil
}

// call makes the request. shown says whether the subject's row, or its absence, shows the change.
func (ch *change) call(doing string, request func(context.Context, pb.ClusterClient) error, shown func(m reports.Member, listed bool) bool) error {
	err := ch.via.Run.Probe.Call(probe.RequestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
		ch.ledger.BeginCall()
		err := request(ctx, pb.NewClusterClient(conn))
		ch.record(err)
		return err
	})
	if err == nil {
		return nil
	}
	if ch.opts.Retrying {
		if now, err := ch.ViewOf(ch.via.Run); err == nil && shown(ch.RowOf(ch.subject, now.Table)) {
			ch.via = now
			return nil
		}
	}
	name := ch.subject.Host.Name
	if status.Code(err) == codes.Unimplemented {
		return outcome.Unsupported(fmt.Errorf("%s %s: the etcd on %s is too old for that", doing, name, ch.via.Host()))
	}
	why := probe.Explain(err)
	refusal := outcome.Cause{Kind: outcome.Refused, Subject: doing, Quote: why}
	return unseenWithoutLogin(ch.via.Run, err, refusal.Failf("%s %s through %s: %s", doing, name, ch.via.Host(), why))
}

// record tells the ledger what came of the request.
func (ch *change) record(err error) {
	// A follower passes a promotion on. So it reports only the last of the leaders that it
	// asked, and answers before it has applied the change itself.
	forwarded := ch.edit.Verb == ledger.Promote
	answer := ledger.Unclear
	switch {
	case err == nil:
		answer = ledger.Acknowledged
	case refused(err) && !forwarded:
		answer = ledger.Refused
	}
	version := ch.ledger.EndCall(ch.edit, answer)
	if err != nil || forwarded || ch.auditor == nil || !ch.auditor.Active() {
		return
	}
	if v, err := ch.ViewOf(ch.via.Run); err == nil {
		ch.Adopt(v, version)
	}
}

// refused reports whether etcd has said that it will not make a change.
func refused(err error) bool {
	refusals := []codes.Code{codes.InvalidArgument, codes.FailedPrecondition, codes.NotFound, codes.PermissionDenied, codes.Unimplemented}
	return probe.Is(err, rpctypes.ErrGRPCUnhealthy, rpctypes.ErrGRPCMemberNotEnoughStarted) || slices.Contains(refusals, status.Code(err))
}
