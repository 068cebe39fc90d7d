package world

import (
	"context"
	"fmt"
	"slices"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/etcdsim/etcdsim/reports"
)

// MemberOptions say how a change of membership is made.
type MemberOptions struct {
	Via     string // the member that gets the call; by default the first running voter on another host
	Learner bool   // for AddMember
	// Retrying accepts a failed call once the table shows the change, since an
	// earlier call may have timed out and still applied.
	Retrying bool
}

// A change is one call about the member on a host.
type change struct {
	world   *World
	opts    MemberOptions
	subject *service
	via     view
}

func (w *World) prepare(host string, opts MemberOptions) (*change, error) {
	s, err := w.service(host)
	if err != nil {
		return nil, err
	}
	c := &change{world: w, opts: opts, subject: s}
	if opts.Via != "" {
		c.via, err = w.viewFrom(opts.Via)
		return c, err
	}
	// The host itself is the last resort, so that a lone member can be updated.
	others := slices.DeleteFunc(w.runningMembers(), func(r *run) bool { return r.service == s })
	if r, err := w.runningRun(s); err == nil {
		others = append(others, r)
	}
	for _, r := range others {
		if c.via, err = r.probe.view(); err == nil && w.votes(c.via) {
			return c, nil
		}
	}
	return nil, failf("no running voter can take the call about %s", host)
}

// memberID returns the subject's ID, and remembers it, since its URLs may be about to change.
// If the table lacks the subject, it may lag, so etcd is left to judge the last known ID.
func (c *change) memberID() (uint64, error) {
	w, h := c.world, c.subject.host
	m, listed := w.rowOf(c.subject, c.via.table)
	w.mu.Lock()
	defer w.mu.Unlock()
	if listed {
		h.memberID = m.ID
	}
	if h.memberID == 0 {
		return 0, failf("member not found: %s is not in the table of %s", h.name, c.via.host())
	}
	return h.memberID, nil
}

// prepareFor is prepare for a host that must have a member, whose ID it returns too.
func (w *World) prepareFor(host string, opts MemberOptions) (*change, uint64, error) {
	c, err := w.prepare(host, opts)
	if err != nil {
		return nil, 0, err
	}
	id, err := c.memberID()
	return c, id, err
}

// call makes the request. shown says whether the subject's row, or its absence, shows the change.
func (c *change) call(verb string, request func(context.Context, pb.ClusterClient) error, shown func(m reports.Member, listed bool) bool) error {
	probe := c.via.run.probe
	err := probe.call(requestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
		return request(ctx, witness{pb.NewClusterClient(conn), probe})
	})
	if err == nil {
		return nil
	}
	if c.opts.Retrying {
		if now, err := probe.view(); err == nil && shown(c.world.rowOf(c.subject, now.table)) {
			c.via = now
			return nil
		}
	}
	if status.Code(err) == codes.Unimplemented {
		return unsupported(fmt.Errorf("%s %s: the etcd on %s is too old for that", verb, c.subject.host.name, c.via.host()))
	}
	return failf("%s %s through %s: %s", verb, c.subject.host.name, c.via.host(), explain(err))
}

// AddMember makes one call to add the host. On success it configures the host
// like its peers, keeping what is already set, to join as existing. It starts nothing.
func (w *World) AddMember(host string, opts MemberOptions) error {
	c, err := w.prepare(host, opts)
	if err != nil {
		return err
	}
	style := w.styleOf(c.via.run)
	urls := []string{style.peer.url(host, w.addrs(c.subject.host)[0], style.domain, "2380")}
	if own := w.nextSettings(c.subject).get(peerPort().advertise); own != "" {
		urls = strings.Split(own, ",")
	}
	if opts.Learner {
		// An etcd without learners would ignore the field, and add a voter.
		if st, err := c.via.run.probe.status(); err == nil && olderThan(st.Version, 4) {
			return unsupported(fmt.Errorf("etcd %s on %s has no learners; add a voter with \"member add %s\"", st.Version, c.via.host(), host))
		}
	}
	var id uint64
	err = c.call("adding", func(ctx context.Context, cluster pb.ClusterClient) error {
		resp, err := cluster.MemberAdd(ctx, &pb.MemberAddRequest{PeerURLs: urls, IsLearner: opts.Learner})
		if err != nil {
			return err
		}
		id = resp.Member.GetID()
		if len(resp.Members) == 0 { // before 3.2
			resp.Members = []*pb.Member{resp.Member}
		} else {
			c.via.table = nil
		}
		for _, m := range resp.Members {
			c.via.table = append(c.via.table, reports.Member{ID: m.ID, Name: m.Name, PeerURLs: m.PeerURLs})
		}
		return nil
	}, func(m reports.Member, listed bool) bool {
		id = m.ID
		return listed && m.Learner == opts.Learner && sameSet(m.PeerURLs, urls) && !w.wasRemoved(m.ID)
	})
	if err != nil {
		return err
	}
	return w.enlist(c.subject, id, style, c.via)
}

// PromoteMember makes one call to turn the host's learner into a voter.
func (w *World) PromoteMember(host string, opts MemberOptions) error {
	c, id, err := w.prepareFor(host, opts)
	if err != nil {
		return err
	}
	return c.call("promoting", func(ctx context.Context, cluster pb.ClusterClient) error {
		_, err := cluster.MemberPromote(ctx, &pb.MemberPromoteRequest{ID: id})
		return err
	}, func(m reports.Member, listed bool) bool { return listed && !m.Learner })
}

// RemoveMember makes one call to remove the host's member. Its data and records stay.
func (w *World) RemoveMember(host string, opts MemberOptions) error {
	c, id, err := w.prepareFor(host, opts)
	if err != nil {
		return err
	}
	err = c.call("removing", func(ctx context.Context, cluster pb.ClusterClient) error {
		_, err := cluster.MemberRemove(ctx, &pb.MemberRemoveRequest{ID: id})
		return err
	}, func(_ reports.Member, listed bool) bool { return !listed })
	if err == nil {
		w.mu.Lock()
		w.removed = append(w.removed, id)
		w.mu.Unlock()
	}
	return err
}

func (w *World) wasRemoved(id uint64) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Contains(w.removed, id)
}

// UpdateMember makes one call to replace the member's peer URLs, which commas
// separate. The host's flags stay as they were.
func (w *World) UpdateMember(host, peerURLs string, opts MemberOptions) error {
	c, id, err := w.prepareFor(host, opts)
	if err != nil {
		return err
	}
	urls := strings.Split(peerURLs, ",")
	return c.call("updating", func(ctx context.Context, cluster pb.ClusterClient) error {
		_, err := cluster.MemberUpdate(ctx, &pb.MemberUpdateRequest{ID: id, PeerURLs: urls})
		return err
	}, func(m reports.Member, listed bool) bool { return listed && sameSet(m.PeerURLs, urls) })
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// olderThan reports whether version is a release before 3.minor.
func olderThan(version string, minor int) bool {
	got, ok := minorOf(version)
	return ok && got < minor
}

func minorOf(version string) (minor int, ok bool) {
	_, err := fmt.Sscanf(strings.TrimPrefix(version, "v"), "3.%d", &minor)
	return minor, err == nil
}
