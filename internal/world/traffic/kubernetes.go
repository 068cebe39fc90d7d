package traffic

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

const (
	registry   = "~registry/pods/"
	compactKey = "~registry/compact_rev_key"
)

func modIs(key []byte, revision int64) []*pb.Compare {
	return []*pb.Compare{{Key: key, Target: pb.Compare_MOD, TargetUnion: &pb.Compare_ModRevision{ModRevision: revision}}}
}

// writeIf does op if the key was last changed at a revision, and else reads the key. It
// returns the revision to expect next, and whether op was done.
func (a *actor) writeIf(key []byte, revision int64, op *pb.RequestOp) (now int64, done bool) {
	r := a.request(etcdmodel.TxnOp(&pb.TxnRequest{
		Compare: modIs(key, revision), Success: []*pb.RequestOp{op}, Failure: []*pb.RequestOp{etcdmodel.RangeOp(&pb.RangeRequest{Key: key})},
	}))
	switch {
	case !r.Answered():
		return revision, false
	case r.Answer.Succeeded && op.GetRequestPut() != nil:
		return r.Revision, true
	}
	for _, part := range r.Answer.Responses {
		for _, kv := range part.GetResponseRange().GetKvs() {
			return kv.ModRevision, false
		}
	}
	return 0, r.Answer.Succeeded
}

// controlObjects creates, updates and deletes as the API server does: never without a condition.
func (a *actor) controlObjects() {
	known := make([]int64, 2*len(a.mix.keys))
	for a.pause() {
		n := a.IntN(len(known))
		key := fmt.Append(nil, registry, n)
		op := etcdmodel.PutOp(&pb.PutRequest{Key: key, Value: a.newValue(), Lease: a.epoch.leases.pick(a.dice)})
		if known[n] != 0 && a.chance(2*a.mix.deletes) {
			op = etcdmodel.DeleteOp(&pb.DeleteRangeRequest{Key: key})
		}
		known[n], _ = a.writeIf(key, known[n], op)
	}
}

// compactObjects compacts to the revision of its last round, if it wins the key that records those.
func (a *actor) compactObjects() {
	var last int64
	for interval := a.scaled(100*time.Millisecond, 3*time.Second); a.sleep(interval); {
		now, won := a.writeIf([]byte(compactKey), last, etcdmodel.PutOp(&pb.PutRequest{Key: []byte(compactKey), Value: a.newValue()}))
		if won && last != 0 {
			a.compact(oneOf(a.dice, last, last-1))
		}
		last = now
	}
}

// reflect keeps a cache as a reflector does: it lists, watches from there, and lists again when the watch is lost.
func (a *actor) reflect() {
	for a.pause() {
		revision, open := a.list()
		for open && !supervise.IsClosed(a.stop) {
			var reached int64
			reached, open = a.watch(&pb.WatchCreateRequest{
				Key: []byte(registry), RangeEnd: []byte(clientv3.GetPrefixRangeEnd(registry)),
				StartRevision: revision + 1, PrevKv: true, ProgressNotify: true,
			}, a.around(time.Second))
			revision, open = max(revision, reached), open && a.chance(0.7)
		}
	}
}

// list reads all objects in pages, at the revision of the first.
func (a *actor) list() (revision int64, whole bool) {
	limit := oneOf[int64](a.dice, 0, 1, 3, 10)
	for from := []byte(registry); ; {
		r := a.request(etcdmodel.RangeOp(&pb.RangeRequest{
			Key: from, RangeEnd: []byte(clientv3.GetPrefixRangeEnd(registry)), Limit: limit, Revision: revision,
		}))
		if !r.Answered() {
			return 0, false
		}
		revision = cmp.Or(revision, r.Revision)
		page := r.Answer.Responses[0].GetResponseRange()
		if !page.More || len(page.Kvs) == 0 {
			return revision, true
		}
		from = append(slices.Clip(page.Kvs[len(page.Kvs)-1].Key), 0)
	}
}
