package cluster

import (
	"context"
	"fmt"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// AddMember makes one call to add the host. On success it configures the host
// like its peers, keeping what is already set, to join as existing.
func (c *Cluster) AddMember(host string, opts MemberOptions) error {
	ch, err := c.prepare(ledger.Add, host, opts)
	if err != nil {
		return err
	}
	urls := []string{c.provision.StyleOf(ch.via.Run).PeerURL(ch.subject.Host)}
	if own := ch.subject.NextConfig().Get(etcdconf.Peer.AdvertiseFlag()); own != "" {
		urls = strings.Split(own, ",")
	}
	if opts.Learner {
		// An etcd without learners would ignore the field, and add a voter.
		if st, err := c.status(ch.via.Run); err == nil && !etcdconf.Version(st.Version).HasLearners() {
			return outcome.Unsupported(fmt.Errorf("etcd %s on %s has no learners; add a voter with \"member add %s\"", st.Version, ch.via.Host(), host))
		}
	}
	ch.edit.URLs, ch.edit.Learner = urls, opts.Learner
	err = ch.call("adding", func(ctx context.Context, cluster pb.ClusterClient) error {
		resp, err := cluster.MemberAdd(ctx, &pb.MemberAddRequest{PeerURLs: urls, IsLearner: opts.Learner})
		if err != nil {
			return err
		}
		ch.edit.ID = resp.Member.GetID()
		if len(resp.Members) == 0 { // before 3.2
			resp.Members = []*pb.Member{resp.Member}
		} else {
			ch.via.Table = nil
		}
		for _, m := range resp.Members {
			ch.via.Table = append(ch.via.Table, reports.Member{ID: m.ID, Name: m.Name, PeerURLs: m.PeerURLs})
		}
		return nil
	}, func(m reports.Member, listed bool) bool {
		ch.edit.ID = m.ID
		return listed && m.Learner == opts.Learner && ledger.SameURLs(m.PeerURLs, urls) && !c.ledger.WasRemoved(m.ID)
	})
	if err != nil {
		return err
	}
	c.memberIDs.Set(ch.subject.Host, ch.edit.ID)
	return c.provision.Enlist(ch.subject, ch.edit.ID, ch.via.Table, ch.via.Run)
}

// PromoteMember makes one call to turn the host's learner into a voter.
func (c *Cluster) PromoteMember(host string, opts MemberOptions) error {
	ch, err := c.prepareFor(ledger.Promote, host, opts)
	if err != nil {
		return err
	}
	return ch.call("promoting", func(ctx context.Context, cluster pb.ClusterClient) error {
		_, err := cluster.MemberPromote(ctx, &pb.MemberPromoteRequest{ID: ch.edit.ID})
		return err
	}, func(m reports.Member, listed bool) bool { return listed && !m.Learner })
}

// RemoveMember makes one call to remove the host's member.
func (c *Cluster) RemoveMember(host string, opts MemberOptions) error {
	ch, err := c.prepareFor(ledger.Remove, host, opts)
	if err != nil {
		return err
	}
	err = ch.call("removing", func(ctx context.Context, cluster pb.ClusterClient) error {
		_, err := cluster.MemberRemove(ctx, &pb.MemberRemoveRequest{ID: ch.edit.ID})
		return err
	}, func(_ reports.Member, listed bool) bool { return !listed })
	if err == nil {
		c.ledger.NoteRemoved(ch.edit.ID)
	}
	return err
}

// UpdateMember makes one call to replace the member's peer URLs, which commas separate.
func (c *Cluster) UpdateMember(host, peerURLs string, opts MemberOptions) error {
	ch, err := c.prepareFor(ledger.Update, host, opts)
	if err != nil {
		return err
	}
	ch.edit.URLs = strings.Split(peerURLs, ",")
	return ch.call("updating", func(ctx context.Context, cluster pb.ClusterClient) error {
		_, err := cluster.MemberUpdate(ctx, &pb.MemberUpdateRequest{ID: ch.edit.ID, PeerURLs: ch.edit.URLs})
		return err
	}, func(m reports.Member, listed bool) bool { return listed && ledger.SameURLs(m.PeerURLs, ch.edit.URLs) })
}
