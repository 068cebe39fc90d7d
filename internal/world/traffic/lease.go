package traffic

import (
	"context"
	"errors"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
)

// A leasePool is the latest leases, which all actors share so that their requests meet.
type leasePool struct {
	mu  sync.Mutex
	ids []int64
}

func (p *leasePool) add(id int64) {
	const size = 4
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ids = append(p.ids[max(0, len(p.ids)+1-size):], id)
}

// pick returns zero if there is none.
func (p *leasePool) pick(d dice) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ids) == 0 {
		return 0
	}
	return oneOf(d, p.ids...)
}

// shortTTL is the longest life, in seconds, whose end a client waits for after the heal.
const shortTTL = 3

// useLeases is an actor of the kind lease. It leaves many leases to expire.
func (a *actor) useLeases() {
	d := a.drawer()
	var short int64
	for a.pause() {
		id := a.epoch.leases.pick(a.dice)
		switch roll := a.IntN(20); {
		case id == 0 || roll < 2:
			ttl := oneOf[int64](a.dice, 2, 2, shortTTL, 5, 10, 60)
			if a.chance(a.mix.odd) {
				ttl = oneOf[int64](a.dice, -1, 0, 1, etcdmodel.MaxLeaseTTL, etcdmodel.MaxLeaseTTL+1)
			}
			if granted := a.grant(ttl); granted != 0 {
				a.epoch.leases.add(granted)
				if ttl <= shortTTL {
					short = granted
				}
			}
		case roll < 3:
			a.revoke(id)
		case roll < 8:
			a.request(etcdmodel.PutOp(&pb.PutRequest{Key: d.key(), Value: a.newValue(), Lease: id}))
		case roll < 10:
			a.request(etcdmodel.RangeOp(d.get()))
		case roll < 15:
			a.renew(id)
		default:
			a.timeToLive(id)
		}
	}
	if a.owed() && short != 0 {
		a.await(history.ForExpiry, func() (*history.Call, bool) {
			op := a.timeToLive(short)
			return &op.Call, errors.Is(op.Err, rpctypes.ErrLeaseNotFound)
		})
	}
}

// holdLease is an actor of the kind lease that keeps one key alive for as long as it can.
func (a *actor) holdLease() {
	for a.pause() {
		ttl := oneOf[int64](a.dice, 2, 3, 5)
		id := a.grant(ttl)
		if id == 0 {
			continue
		}
		a.request(etcdmodel.PutOp(&pb.PutRequest{Key: []byte("~held/" + a.host.Name), Value: a.newValue(), Lease: id}))
		pause := time.Duration(ttl) * time.Second / oneOf[time.Duration](a.dice, 2, 3, 10)
		for alive := true; alive && a.sleep(pause); {
			a.etcd = oneOf(a.dice, a.clients...)
			alive = !errors.Is(a.renew(id).Err, rpctypes.ErrLeaseNotFound)
		}
	}
}

// grant returns the ID of a new lease, or zero.
func (a *actor) grant(ttl int64) int64 {
	op := &history.LeaseOp{Verb: history.Grant, AskedTTL: ttl}
	if a.chance(0.5) {
		op.ID = 0x1000_0000 + a.values.Add(1)
		if a.chance(a.mix.odd) {
			op.ID = -op.ID
		}
	}
	granted := a.call(op, func(ctx context.Context) (*pb.ResponseHeader, error) {
		if op.ID != 0 { // client/v3 has no word for a chosen ID
			resp, err := clientv3.RetryLeaseClient(a.etcd).LeaseGrant(ctx, &pb.LeaseGrantRequest{ID: op.ID, TTL: ttl})
			op.TTL = resp.GetTTL()
			return resp.GetHeader(), rpctypes.Error(err)
		}
		resp, err := a.etcd.Grant(ctx, ttl)
		if err != nil {
			return nil, err
		}
		op.ID, op.TTL = int64(resp.ID), resp.TTL
		return resp.ResponseHeader, nil
	})
	if !granted {
		return 0
	}
	return op.ID
}

func (a *actor) revoke(id int64) {
	a.call(&history.LeaseOp{Verb: history.Revoke, ID: id}, func(ctx context.Context) (*pb.ResponseHeader, error) {
		resp, err := a.etcd.Revoke(ctx, clientv3.LeaseID(id))
		return (*pb.LeaseRevokeResponse)(resp).GetHeader(), err
	})
}

func (a *actor) renew(id int64) *history.LeaseOp {
	op := &history.LeaseOp{Verb: history.Renew, ID: id}
	a.call(op, func(ctx context.Context) (*pb.ResponseHeader, error) {
		resp, err := a.etcd.KeepAliveOnce(ctx, clientv3.LeaseID(id))
		if err != nil {
			return nil, err
		}
		op.TTL = resp.TTL
		return resp.ResponseHeader, nil
	})
	return op
}

func (a *actor) timeToLive(id int64) *history.LeaseOp {
	op := &history.LeaseOp{Verb: history.TimeToLive, ID: id, AskKeys: a.chance(0.5)}
	var opts []clientv3.LeaseOption
	if op.AskKeys {
		opts = append(opts, clientv3.WithAttachedKeys())
	}
	a.call(op, func(ctx context.Context) (*pb.ResponseHeader, error) {
		resp, err := a.etcd.TimeToLive(ctx, clientv3.LeaseID(id), opts...)
		switch {
		case err != nil:
			return nil, err
		case resp.TTL == -1 && resp.GrantedTTL == 0:
			return nil, rpctypes.ErrLeaseNotFound
		}
		op.TTL, op.GrantedTTL, op.Keys = resp.TTL, resp.GrantedTTL, convert(resp.Keys, func(key []byte) string { return string(key) })
		return resp.ResponseHeader, nil
	})
	return op
}
