package guarantee_test

import (
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// The one lease of these tests, and its life in seconds.
const leaseID, ttl = 7, 10

func grantEntry(seconds int64) *pb.InternalRaftRequest {
	return &pb.InternalRaftRequest{LeaseGrant: &pb.LeaseGrantRequest{ID: leaseID, TTL: seconds}}
}

func revokeEntry() *pb.InternalRaftRequest {
	return &pb.InternalRaftRequest{LeaseRevoke: &pb.LeaseRevokeRequest{ID: leaseID}}
}

func putWithLease() *pb.RequestOp {
	return etcdmodel.PutOp(&pb.PutRequest{Key: []byte("a"), Value: []byte("1"), Lease: leaseID})
}

func (r *run) lease(verb history.LeaseVerb, seconds int64, err error) *history.LeaseOp {
	op := &history.LeaseOp{Verb: verb, ID: leaseID, TTL: seconds, GrantedTTL: ttl}
	r.record(op, r.member.Revision(), err)
	return op
}

func (r *run) grant() *history.LeaseOp {
	r.apply(grantEntry(ttl), true)
	return r.lease(history.Grant, ttl, nil)
}

// expire ends the lease, and returns a read that shows it.
func (r *run) expire() *history.Request {
	r.apply(r.entry(putWithLease()), true)
	r.apply(revokeEntry(), true)
	return r.do(get("a"))
}

func TestLeasesCanFail(t *testing.T) {
	const l, second = outcome.Leases, time.Second
	prove(t, []story{
		{outcome.Durability, "lost-lease", "does not grant", func(r *run) proof {
			r.apply(grantEntry(ttl), !r.spoiled)
			return proof{&r.lease(history.Grant, ttl, nil).Call}
		}},
		{outcome.Durability, "lost-revoke", "does not make", func(r *run) proof {
			r.grant()
			r.apply(revokeEntry(), !r.spoiled)
			return proof{&r.lease(history.Revoke, 0, nil).Call}
		}},
		{l, "short-grant", "less than was asked", func(r *run) proof {
			grant := r.grant()
			grant.AskedTTL = either[int64](r, ttl, ttl+1)
			return proof{&grant.Call}
		}},
		{l, "renewed-for", "renewed for 9 s", func(r *run) proof {
			return proof{&r.grant().Call, &r.lease(history.Renew, either[int64](r, ttl, ttl-1), nil).Call}
		}},
		{l, "renewed-after-end", "after it had ended", func(r *run) proof {
			r.grant()
			r.apply(revokeEntry(), true)
			revocation := r.lease(history.Revoke, 0, nil)
			r.lease(history.Renew, ttl, nil) // its member may be behind
			r.do(put("a", "1"))
			return proof{&revocation.Call, &r.lease(history.Renew, ttl, either(r, rpctypes.ErrLeaseNotFound, nil)).Call}
		}},
		{l, "renewed-after-end-by-old-leader", "after it had ended", func(r *run) proof {
			r.grant()
			r.now, r.term = 20*second, 3
			gone := r.expire()
			r.term = 2
			return proof{&gone.Call, &r.lease(history.Renew, ttl, either(r, errTimeout, nil)).Call}
		}},
		{l, "expired-early", "999ms before its time", func(r *run) proof {
			r.grant()
			r.now = 5 * second
			renewal := r.lease(history.Renew, ttl, nil)
			r.now = either(r, 15*second, 14*second)
			return proof{&renewal.Call, &r.expire().Call}
		}},
		{l, "expired-early-in-later-term", "before its time", func(r *run) proof {
			grant := r.grant()
			r.now, r.term = either(r, 10*second, 9*second), 3
			gone := r.expire()
			r.lease(history.Renew, 0, rpctypes.ErrLeaseNotFound) // follows from it, and is no second breach
			return proof{&grant.Call, &gone.Call}
		}},
		{l, "not-found-by-keep-alive", "had time left", func(r *run) proof {
			return proof{&r.grant().Call, &r.lease(history.Renew, 0, either(r, errTimeout, rpctypes.ErrLeaseNotFound)).Call}
		}},
		{l, "ttl-too-long", "have 71 s left", func(r *run) proof {
			return proof{&r.grant().Call, &r.lease(history.TimeToLive, either[int64](r, 70, 71), nil).Call}
		}},
		{l, "ttl-too-short", "said to have 8 s", func(r *run) proof {
			return proof{&r.grant().Call, &r.lease(history.TimeToLive, either[int64](r, 9, 8), nil).Call}
		}},
		{l, "keys", "from revision 2 on", func(r *run) proof {
			r.grant()
			write, op := r.do(putWithLease()), r.lease(history.TimeToLive, 9, nil)
			op.AskKeys, op.Keys = true, either(r, []string{"a"}, []string{"a", "b"})
			return proof{&write.Call, &op.Call}
		}},
		{l, "keys", "from revision 2 on", func(r *run) proof {
			r.grant()
			write := r.do(putWithLease())
			r.apply(r.entry(put("b", "2")), true)
			op := r.lease(history.TimeToLive, 9, nil)
			op.AskKeys, op.Keys = true, either(r, []string{"a"}, nil)
			return proof{&write.Call, &op.Call}
		}},
	})
}

func TestLocksCanFail(t *testing.T) {
	hold := func(r *run, key string, election bool) *history.Hold {
		h := &history.Hold{Prefix: "m/", Key: key, Election: election, SeenAt: r.member.Revision()}
		r.record(h, 0, nil)
		return h
	}
	prove(t, []story{
		{outcome.Locks, "two-holders", "still held by m/1", func(r *run) proof {
			r.do(put("m/1", ""))
			r.do(put("m/2", ""))
			return proof{&hold(r, either(r, "m/1", "m/2"), false).Call}
		}},
		{outcome.Locks, "without-key", "its key was gone", func(r *run) proof {
			return proof{&hold(r, "m/1", !r.spoiled).Call} // a campaign does not promise to have looked
		}},
		{outcome.Locks, "fence", "after a later holder", func(r *run) proof {
			first, second := r.do(put("a", "1")), r.do(put("a", "2"))
			first.Fence, second.Fence = 5, either[int64](r, 5, 4)
			return proof{&first.Call, &second.Call}
		}},
	})
}
