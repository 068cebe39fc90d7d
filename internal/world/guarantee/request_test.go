package guarantee_test

import (
	"context"
	"slices"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

var (
	errFuture    = rpctypes.ErrFutureRev
	errCompacted = rpctypes.ErrCompacted
	errTimeout   = context.DeadlineExceeded
)

// wrongAnswer tells of a request on top of three keys, whose answer is then changed.
func wrongAnswer(op *pb.RequestOp, change func(*history.Request)) func(*run) proof {
	return func(r *run) proof {
		writer, request := r.fill(), r.do(op)
		r.spoil(func() { change(request) })
		return proof{&writer.Call, &request.Call}
	}
}

func TestEachPartOfAnAnswerIsCompared(t *testing.T) {
	const s = outcome.Serializability
	prove(t, []story{
		{s, "branch", "come to false", wrongAnswer(ifMissing("a"), func(r *history.Request) { r.Answer.Succeeded = true })},
		{s, "branch", "come to false", wrongAnswer(txn(ifMissing("a")), func(r *history.Request) {
			r.Answer.Responses[0].GetResponseTxn().Succeeded = true
		})},
		{s, "parts", "has 2 parts", wrongAnswer(txn(get("a"), get("b")), func(r *history.Request) {
			r.Answer.Responses = r.Answer.Responses[:1]
		})},
		{s, "deleted", "holds 1 keys", wrongAnswer(del("a"), func(r *history.Request) {
			r.Answer.Responses[0].GetResponseDeleteRange().Deleted = 2
		})},
		{s, "previous", "are [a=3@2", wrongAnswer(etcdmodel.PutOp(&pb.PutRequest{Key: []byte("a"), PrevKv: true}), func(r *history.Request) {
			r.Answer.Responses[0].GetResponsePut().PrevKv = nil
		})},
		{s, "count", "holds 3 keys", wrongAnswer(list(&pb.RangeRequest{}), func(r *history.Request) { rangeOf(r).Count = 2 })},
		{s, "more", "must be false", wrongAnswer(list(&pb.RangeRequest{Limit: 3}), func(r *history.Request) { rangeOf(r).More = true })},
		{s, "keys", "holds [a=3@2", wrongAnswer(get("a"), func(r *history.Request) { rangeOf(r).Kvs = nil })},
		{s, "keys", "version=1", wrongAnswer(get("a"), func(r *history.Request) {
			rangeOf(r).Kvs[0] = &mvccpb.KeyValue{Key: []byte("a"), Value: []byte("3"), CreateRevision: 2, ModRevision: 2, Version: 2}
		})},
		{s, "order", "in order", wrongAnswer(list(&pb.RangeRequest{}), func(r *history.Request) { slices.Reverse(rangeOf(r).Kvs) })},
		{s, "keys", "holds []", func(r *run) proof {
			writer, count := r.fill(), r.do(list(&pb.RangeRequest{CountOnly: true}))
			rangeOf(count).Kvs = either(r, nil, rangeOf(count).Kvs)
			return proof{&writer.Call, &count.Call}
		}},
		{s, "keys", "holds [a", func(r *run) proof {
			writer, keys := r.fill(), r.do(etcdmodel.RangeOp(&pb.RangeRequest{Key: []byte("a"), KeysOnly: true}))
			bare := &mvccpb.KeyValue{Key: []byte("a"), CreateRevision: 2, ModRevision: 2, Version: 1}
			rangeOf(keys).Kvs[0] = either(r, bare, rangeOf(keys).Kvs[0])
			return proof{&writer.Call, &keys.Call}
		}},
	})
}

func TestSortingLeavesAChoiceOnlyWhereEtcdHasOne(t *testing.T) {
	sorted := func(target pb.RangeRequest_SortTarget, order pb.RangeRequest_SortOrder, right, wrong string) func(*run) proof {
		return func(r *run) proof {
			writer := r.fill()
			read := r.do(list(&pb.RangeRequest{SortTarget: target, SortOrder: order, Limit: int64(len(right))}))
			answer := rangeOf(read)
			all := answer.Kvs
			answer.Kvs, answer.More = nil, len(right) < len(all)
			for _, key := range either(r, right, wrong) {
				answer.Kvs = append(answer.Kvs, all[key-'a'])
			}
			return proof{&writer.Call, &read.Call}
		}
	}
	const s, up, down = outcome.Serializability, pb.RangeRequest_ASCEND, pb.RangeRequest_DESCEND
	prove(t, []story{
		{s, "order", "", sorted(pb.RangeRequest_KEY, down, "cb", "ba")},
		{s, "order", "", sorted(pb.RangeRequest_CREATE, up, "ab", "ac")},
		{s, "order", "", sorted(pb.RangeRequest_MOD, down, "cba", "cab")},
		{s, "order", "", sorted(pb.RangeRequest_VALUE, up, "c", "b")},
		{s, "keys", "", sorted(pb.RangeRequest_VERSION, up, "ca", "cc")},                // all are equal
		{s, "order", "", sorted(pb.RangeRequest_VALUE, pb.RangeRequest_NONE, "b", "a")}, // the least of the first two
	})
}

func TestAKeyIsNotFoundOnlyIfItIsMissing(t *testing.T) {
	prove(t, []story{
		{outcome.Serializability, "key-not-found", "there all along", func(r *run) proof {
			floor := r.fill()
			keep := etcdmodel.PutOp(&pb.PutRequest{Key: []byte(either(r, "z", "a")), IgnoreValue: true})
			return proof{&floor.Call, &r.refuse(keep, rpctypes.ErrKeyNotFound).Call}
		}},
	})
}

func TestWritesAreHeldToTheLog(t *testing.T) {
	prove(t, []story{
		{outcome.Durability, "lost", "seen at revision 2", func(r *run) proof {
			return proof{&r.send(put("a", "1"), !r.spoiled).Call}
		}},
		{outcome.Durability, "lost", "seen at revision 2", func(r *run) proof {
			write := r.refuse(put("a", "1"), errTimeout)
			r.apply(r.entry(write.Op), !r.spoiled)
			return proof{&write.Call, &r.do(get("a")).Call}
		}},
		{outcome.Durability, "other-write", "in the log that is [delete b@5]", func(r *run) proof {
			r.fill()
			r.log.Apply(r.entry(del(either(r, "a", "b"))), r.term)
			return proof{&r.send(del("a"), false).Call}
		}},
		{outcome.Revisions, "ahead", "the whole log makes only 4", func(r *run) proof {
			r.fill()
			return proof{&r.send(del("a"), !r.spoiled).Call}
		}},
		{outcome.Revisions, "ahead", "holds at 3 the write that is revision 2", func(r *run) proof {
			r.apply(r.entry(put("a", "1")), !r.spoiled)
			return proof{&r.do(put("b", "2")).Call}
		}},
		{outcome.Revisions, "behind", "holds at 2 the write that is revision 3", func(r *run) proof {
			r.spoil(func() { r.log.Apply(r.entry(put("a", "1")), r.term) })
			return proof{&r.do(put("b", "2")).Call}
		}},
		{outcome.Revisions, "shared", "as revision 5", func(r *run) proof {
			r.fill()
			first := r.do(del("a"))
			return proof{&first.Call, &r.answer(del("a"), either[int64](r, 5, 4)).Call}
		}},
		{outcome.Revisions, "backwards", "got revision 3 after revision 4", func(r *run) proof {
			floor := r.fill()
			return proof{&floor.Call, &r.answer(del("z"), either[int64](r, 4, 3)).Call}
		}},
		{outcome.Revisions, "backwards", "got revision 2 after revision 2", func(r *run) proof {
			r.apply(r.entry(put("a", "1")), true)
			read := r.answer(get("a"), either[int64](r, 1, 2))
			return proof{&read.Call, &r.answer(put("a", "1"), 1).Call}
		}},
		{outcome.Serializability, "twice", "revisions [2 3]", func(r *run) proof {
			write := r.do(put("a", "1"))
			r.spoil(func() { r.apply(r.entry(write.Op), true) })
			return proof{&write.Call}
		}},
		{outcome.Serializability, "branch", "whose branch is not taken", func(r *run) proof {
			r.spoil(func() { r.log.Apply(r.entry(put("a", "1")), r.term) })
			return proof{&r.do(ifMissing("a", put("b", "2"))).Call}
		}},
		{outcome.Serializability, "not-refused", "lease not found", func(r *run) proof {
			r.apply(grantEntry(10), !r.spoiled)
			return proof{&r.do(putWithLease()).Call}
		}},
		{outcome.Serializability, "not-refused", "must fail with", func(r *run) proof {
			r.fill()
			read := r.do(getAt("a", 4))
			r.spoil(func() { read.Op = getAt("a", 5) })
			return proof{&read.Call}
		}},
		{outcome.Linearizability, "stale-read", "got revision 3 after revision 4", func(r *run) proof {
			floor := r.fill()
			return proof{&floor.Call, &r.answer(list(&pb.RangeRequest{Serializable: !r.spoiled}), 3).Call}
		}},
	})
}

func TestRefusalsNeedAReason(t *testing.T) {
	prove(t, []story{
		{outcome.Requests, "accepted", "breaks the rules", func(r *run) proof {
			request := r.refuse(del(""), either(r, rpctypes.ErrEmptyKey, nil))
			request.Invalid, request.Answer = true, &pb.TxnResponse{Responses: []*pb.ResponseOp{{}}}
			return proof{&request.Call}
		}},
		{outcome.Requests, "refused", "as invalid", func(r *run) proof {
			return proof{&r.refuse(put("a", "1"), either(r, errTimeout, rpctypes.ErrEmptyKey)).Call}
		}},
		{outcome.Requests, "refused", "as invalid", func(r *run) proof {
			return proof{&r.refuse(txn(put("a", "1"), del(either(r, "a", "b"))), rpctypes.ErrDuplicateKey).Call}
		}},
		{outcome.Serializability, "refused", "applies, as revision 2", func(r *run) proof {
			r.apply(r.entry(put("a", "1")), true)
			return proof{&r.refuse(put("a", "1"), either(r, errTimeout, rpctypes.ErrLeaseNotFound)).Call}
		}},
		{outcome.Linearizability, "stale-read", "in the future", func(r *run) proof {
			floor := r.fill()
			return proof{&floor.Call, &r.refuse(getAt("a", either[int64](r, 5, 4)), errFuture).Call}
		}},
	})
}

func TestCompactionCanFail(t *testing.T) {
	const c = outcome.Compaction
	prove(t, []story{
		{c, "read", "revision 2 was read", func(r *run) proof {
			r.fill()
			return proof{&r.compact(3).Call, &r.do(getAt("a", either[int64](r, 3, 2))).Call}
		}},
		{c, "too-much", "had passed it", func(r *run) proof {
			r.fill()
			r.compact(3)
			return proof{&r.refuse(getAt("a", either[int64](r, 2, 3)), errCompacted).Call}
		}},
		{c, "too-much", "had passed it", func(r *run) proof {
			r.fill()
			read := r.refuse(getAt("a", 2), errCompacted)
			r.spoil(func() { r.compact(3) }) // too late to be the reason, unless a stranger asked for it
			r.apply(&pb.InternalRaftRequest{Compaction: &pb.CompactionRequest{Revision: 3}}, true)
			return proof{&read.Call}
		}},
		{c, "too-much", "had passed it", func(r *run) proof {
			return proof{&r.refuse(either(r, txn(getAt("a", -2)), getAt("a", -2)), errCompacted).Call}
		}},
		{c, "too-much", "had reached it", func(r *run) proof {
			r.fill()
			r.compact(3)
			return proof{&r.askToCompact(either[int64](r, 3, 4), errCompacted).Call}
		}},
		{c, "not-refused", "does not make", func(r *run) proof {
			r.fill()
			return proof{&r.compact(either[int64](r, 4, 5)).Call}
		}},
		{c, "future", "in the future", func(r *run) proof {
			return proof{&r.fill().Call, &r.askToCompact(either[int64](r, 5, 4), errFuture).Call}
		}},
	})
}
