package guarantee

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"

	"github.com/etcdsim/etcdsim/internal/world/history"
)

// A difference is the first place at which an answer is not the model's.
type difference struct {
	symptom Symptom
	problem string
}

func differ(symptom Symptom, format string, args ...any) *difference {
	return &difference{symptom, fmt.Sprintf(format, args...)}
}

func sameKey(a, b *mvccpb.KeyValue) bool {
	if a == nil || b == nil {
		return a == b
	}
	return sameButValue(a, b) && bytes.Equal(a.Value, b.Value) && a.Lease == b.Lease
}

func sameButValue(a, b *mvccpb.KeyValue) bool {
	return bytes.Equal(a.Key, b.Key) && a.ModRevision == b.ModRevision && a.CreateRevision == b.CreateRevision && a.Version == b.Version
}

// keysIn returns the keys that an answer shows.
func keysIn(answer *pb.ResponseOp) []*mvccpb.KeyValue {
	if previous := answer.GetResponsePut().GetPrevKv(); previous != nil {
		return []*mvccpb.KeyValue{previous}
	}
	return slices.Concat(answer.GetResponseRange().GetKvs(), answer.GetResponseDeleteRange().GetPrevKvs())
}

func compareTxn(req *pb.TxnRequest, got, want *pb.TxnResponse) *difference {
	if got.GetSucceeded() != want.Succeeded {
		return differ("branch", "the comparisons come to %v", want.Succeeded)
	}
	if len(got.GetResponses()) != len(want.Responses) {
		return differ("parts", "the branch has %d parts", len(want.Responses))
	}
	branch := req.Failure
	if want.Succeeded {
		branch = req.Success
	}
	for i, op := range branch {
		if d := compareOp(op, got.Responses[i], want.Responses[i]); d != nil {
			return d
		}
	}
	return nil
}

func compareOp(op *pb.RequestOp, got, want *pb.ResponseOp) *difference {
	switch r := op.Request.(type) {
	case *pb.RequestOp_RequestTxn:
		return compareTxn(r.RequestTxn, got.GetResponseTxn(), want.GetResponseTxn())
	case *pb.RequestOp_RequestRange:
		return compareRange(r.RequestRange, got.GetResponseRange(), want.GetResponseRange())
	}
	if deleted := want.GetResponseDeleteRange().GetDeleted(); got.GetResponseDeleteRange().GetDeleted() != deleted {
		return differ("deleted", "the range holds %d keys to delete", deleted)
	}
	if !slices.EqualFunc(keysIn(got), keysIn(want), sameKey) {
		return differ("previous", "the previous keys are %s", history.KeysText(keysIn(want)))
	}
	return nil
}

// compareRange takes all the keys that pass the request's filters in want.
func compareRange(r *pb.RangeRequest, got, want *pb.RangeResponse) *difference {
	all := want.Kvs
	if r.CountOnly {
		all = nil
	}
	more := r.Limit > 0 && int64(len(all)) > r.Limit
	d := compareKeys(r, got.GetKvs(), all)
	// Given a target to sort by but no order, etcd sorts only the first keys up to the limit, and one more.
	if d != nil && more && r.SortOrder == pb.RangeRequest_NONE && compareKeys(r, got.GetKvs(), all[:r.Limit+1]) == nil {
		d = nil
	}
	switch {
	case d != nil:
		return d
	case got.GetCount() != want.Count:
		return differ("count", "the range holds %d keys", want.Count)
	case got.GetMore() != more:
		return differ("more", "more must be %v", more)
	}
	return nil
}

// compareKeys lets keys that sort as equal come in any order, and any of them fall past the limit.
func compareKeys(r *pb.RangeRequest, got, all []*mvccpb.KeyValue) *difference {
	order := orderOf(r)
	all = slices.SortedStableFunc(slices.Values(all), order)
	want := all
	if r.Limit > 0 && int64(len(all)) > r.Limit {
		want = all[:r.Limit]
	}
	if len(got) != len(want) {
		return differ("keys", "the range holds %s", history.KeysText(want))
	}
	for i, kv := range got {
		at := i + slices.IndexFunc(all[i:], func(held *mvccpb.KeyValue) bool {
			if r.KeysOnly { // from 3.7 on, such a key has no lease either
				return sameButValue(held, kv) && len(kv.Value) == 0 && (kv.Lease == 0 || kv.Lease == held.Lease)
			}
			return sameKey(held, kv)
		})
		switch {
		case at < i:
			return differ("keys", "the range holds %s", history.KeysText(want))
		case order(all[at], all[i]) != 0:
			return differ("order", "in order, the range holds %s", history.KeysText(want))
		}
		all[i], all[at] = all[at], all[i]
	}
	return nil
}

func orderOf(r *pb.RangeRequest) func(a, b *mvccpb.KeyValue) int {
	return func(a, b *mvccpb.KeyValue) int {
		if r.SortOrder == pb.RangeRequest_DESCEND {
			a, b = b, a
		}
		switch r.SortTarget {
		case pb.RangeRequest_VERSION:
			return cmp.Compare(a.Version, b.Version)
		case pb.RangeRequest_CREATE:
			return cmp.Compare(a.CreateRevision, b.CreateRevision)
		case pb.RangeRequest_MOD:
			return cmp.Compare(a.ModRevision, b.ModRevision)
		case pb.RangeRequest_VALUE:
			return bytes.Compare(a.Value, b.Value)
		default:
			return bytes.Compare(a.Key, b.Key)
		}
	}
}
