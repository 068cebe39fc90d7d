package traffic

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
)

// A drawer makes requests about the keys of the mix.
type drawer struct {
	*actor
	basic bool                        // only reads, puts and deletes
	seen  map[string]*mvccpb.KeyValue // as the actor last saw each key
}

func (a *actor) drawer() *drawer {
	return &drawer{actor: a, basic: !a.mix.has(KV) && a.user == "", seen: map[string]*mvccpb.KeyValue{}}
}

// useKeys is the actor of the kind kv. It also gives watches something to see.
func (a *actor) useKeys() {
	d := a.drawer()
	for a.pause() {
		switch {
		case a.chance(a.mix.compactions):
			a.compact(d.pastRevision())
		case d.isOdd() && a.chance(0.2):
			a.send(&history.Request{Op: d.invalid(), Invalid: true})
		default:
			d.learn(a.request(d.op(0)).Answer)
		}
	}
}

// learn remembers keys, so that comparisons are often true, and often just not.
func (d *drawer) learn(answer *pb.TxnResponse) {
	for _, part := range answer.GetResponses() {
		for _, kv := range part.GetResponseRange().GetKvs() {
			d.seen[string(kv.Key)] = kv
		}
	}
}

func (d *drawer) isOdd() bool { return !d.basic && d.chance(d.mix.odd) }

func (d *drawer) wants() bool { return !d.basic && d.chance(d.mix.options) }

func (d *drawer) key() []byte { return []byte(oneOf(d.dice, d.mix.keys...)) }

// span returns a range of keys with the given probability, and else one key. It stays above prefix.
func (d *drawer) span(several float64) (key, end []byte) {
	key = d.key()
	if !d.chance(several) {
		return key, nil
	}
	switch other := d.key(); d.IntN(5) {
	case 0:
		return key, []byte{0}
	case 1:
		return key, []byte(clientv3.GetPrefixRangeEnd(string(key)))
	case 2:
		if bytes.Compare(key, other) < 0 || d.user == "" && d.isOdd() { // whether a user may ask for no keys at all is not defined
			return key, other
		}
	}
	return []byte(prefix), []byte(clientv3.GetPrefixRangeEnd(prefix))
}

// pastRevision returns one near the newest, as a rule.
func (d *drawer) pastRevision() int64 {
	newest := d.epoch.history.Newest()
	if d.isOdd() {
		return oneOf(d.dice, -1, 1, newest+1, newest+100, math.MaxInt64, math.MinInt64)
	}
	return max(1, newest-d.Int64N(oneOf[int64](d.dice, 1, 4, 4, 20, 100)))
}

func (d *drawer) op(depth int) *pb.RequestOp {
	switch roll, m := d.Float64(), d.mix; {
	case roll < m.reads:
		return etcdmodel.RangeOp(d.get())
	case roll < m.reads+m.deletes:
		return etcdmodel.DeleteOp(d.delete())
	case roll < m.reads+m.deletes+m.txns && !d.basic && depth < 3:
		return etcdmodel.TxnOp(d.txn(depth))
	}
	return etcdmodel.PutOp(d.put())
}

func (d *drawer) get() *pb.RangeRequest {
	r := &pb.RangeRequest{Serializable: d.wants(), KeysOnly: d.wants(), CountOnly: d.wants() && d.chance(0.3)}
	r.Key, r.RangeEnd = d.span(0.6)
	if d.isOdd() {
		r.Key, r.RangeEnd = []byte{0}, []byte{0}
	}
	if d.wants() {
		r.Revision = d.pastRevision()
	}
	if d.wants() {
		r.Limit = 1 + d.Int64N(int64(len(d.mix.keys)))
	}
	if d.isOdd() {
		r.Limit = oneOf[int64](d.dice, -1, math.MaxInt64, math.MinInt64)
	}
	if d.wants() {
		r.SortTarget, r.SortOrder = pb.RangeRequest_SortTarget(d.IntN(5)), pb.RangeRequest_SortOrder(d.IntN(3))
	}
	for _, bound := range []*int64{&r.MinModRevision, &r.MaxModRevision, &r.MinCreateRevision, &r.MaxCreateRevision} {
		if d.wants() && d.chance(0.3) {
			*bound = d.pastRevision()
		}
	}
	return r
}

func (d *drawer) put() *pb.PutRequest {
	r := &pb.PutRequest{Key: d.key(), PrevKv: d.wants(), IgnoreValue: d.wants() && d.chance(0.3), IgnoreLease: d.wants() && d.chance(0.3)}
	if !r.IgnoreValue && !d.isOdd() {
		r.Value = d.newValue()
	}
	switch {
	case r.IgnoreLease || d.user != "":
	case d.isOdd():
		r.Lease = oneOf[int64](d.dice, 1, -1) // which nobody has granted
	case d.chance(0.2):
		r.Lease = d.epoch.leases.pick(d.dice)
	}
	return r
}

func (d *drawer) delete() *pb.DeleteRangeRequest {
	r := &pb.DeleteRangeRequest{PrevKv: d.wants()}
	r.Key, r.RangeEnd = d.span(0.2)
	return r
}

func (d *drawer) txn(depth int) *pb.TxnRequest {
	txn := &pb.TxnRequest{}
	for range d.IntN(3) {
		txn.Compare = append(txn.Compare, d.compare())
	}
	readOnly := d.chance(0.2)
	for _, branch := range []*[]*pb.RequestOp{&txn.Success, &txn.Failure} {
		for range d.IntN(4) {
			op := d.op(depth + 1)
			switch {
			case readOnly:
				op = etcdmodel.RangeOp(d.get())
			case d.mix.plain && op.GetRequestDeleteRange() == nil:
				op = etcdmodel.PutOp(d.put())
			}
			// etcd refuses a branch that writes one key twice.
			if with := append(slices.Clip(*branch), op); !etcdmodel.Overlaps(with) || d.isOdd() {
				*branch = with
			}
		}
	}
	return txn
}

func (d *drawer) compare() *pb.Compare {
	c := &pb.Compare{Target: pb.Compare_CompareTarget(d.IntN(5)), Result: pb.Compare_CompareResult(d.IntN(4))}
	c.Key, c.RangeEnd = d.span(d.mix.options)
	seen := cmp.Or(d.seen[string(c.Key)], &mvccpb.KeyValue{})
	near := func(n int64) int64 {
		if d.isOdd() {
			return oneOf[int64](d.dice, -1, math.MaxInt64, math.MinInt64)
		}
		return oneOf(d.dice, n, n, n, n+1, n-1, 0)
	}
	switch c.Target {
	case pb.Compare_VALUE:
		c.TargetUnion = &pb.Compare_Value{Value: seen.Value}
	case pb.Compare_VERSION:
		c.TargetUnion = &pb.Compare_Version{Version: near(seen.Version)}
	case pb.Compare_CREATE:
		c.TargetUnion = &pb.Compare_CreateRevision{CreateRevision: near(seen.CreateRevision)}
	case pb.Compare_MOD:
		c.TargetUnion = &pb.Compare_ModRevision{ModRevision: near(seen.ModRevision)}
	case pb.Compare_LEASE:
		c.TargetUnion = &pb.Compare_Lease{Lease: near(seen.Lease)}
	}
	return c
}

// invalid returns a request that etcd must refuse.
func (d *drawer) invalid() *pb.RequestOp {
	put := &pb.PutRequest{Key: d.key(), Value: d.newValue()}
	op := etcdmodel.PutOp(put)
	switch d.IntN(5) {
	case 0:
		put.Key = nil
	case 1:
		put.IgnoreValue = true
	case 2:
		put.IgnoreLease, put.Lease = true, 1
	case 3:
		op = etcdmodel.DeleteOp(&pb.DeleteRangeRequest{})
	default:
		twin := oneOf(d.dice, etcdmodel.PutOp(&pb.PutRequest{Key: put.Key, Value: d.newValue()}), etcdmodel.DeleteOp(&pb.DeleteRangeRequest{Key: put.Key}))
		op = etcdmodel.TxnOp(&pb.TxnRequest{Success: []*pb.RequestOp{twin, op}})
	}
	if d.chance(0.3) {
		return etcdmodel.TxnOp(&pb.TxnRequest{Failure: []*pb.RequestOp{op}})
	}
	return op
}
