package etcdmodel

import (
	"bytes"
	"cmp"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
)

// A Result is what a transaction does to the store at some revision.
type Result struct {
	// Response is etcd's answer, except that each range holds all the keys that pass its
	// filters, in order and with their values. Sorting leaves etcd a choice among equals,
	// so that, and the limit, are left to whoever compares.
	Response *pb.TxnResponse
	Changes  []*mvccpb.KeyValue
	Done     []*pb.RequestOp // the ranges, puts and deletes of the branches that were taken
}

// Txn returns what a transaction does on top of a revision, and changes nothing. It takes
// every lease to exist and no revision to be compacted. Its errors are etcd's.
func (s *Store) Txn(req *pb.TxnRequest, revision int64) (Result, error) {
	t := txn{store: s, base: revision}
	resp, err := t.run(req)
	return Result{resp, t.changes, t.done}, err
}

// A txn is the store at a revision, with changes on top.
type txn struct {
	store   *Store
	base    int64
	changes []*mvccpb.KeyValue
	done    []*pb.RequestOp
}

func (t *txn) run(req *pb.TxnRequest) (*pb.TxnResponse, error) {
	// Nested comparisons too see the store as it was before the outermost transaction.
	resp := &pb.TxnResponse{Succeeded: !slices.ContainsFunc(req.Compare, func(c *pb.Compare) bool { return !t.holds(c) })}
	branch := req.Failure
	if resp.Succeeded {
		branch = req.Success
	}
	for _, op := range branch {
		answer, err := t.do(op)
		if err != nil {
			return nil, err
		}
		resp.Responses = append(resp.Responses, answer)
	}
	return resp, nil
}

func (t *txn) do(op *pb.RequestOp) (*pb.ResponseOp, error) {
	if nested := op.GetRequestTxn(); nested != nil {
		resp, err := t.run(nested)
		return &pb.ResponseOp{Response: &pb.ResponseOp_ResponseTxn{ResponseTxn: resp}}, err
	}
	t.done = append(t.done, op)
	switch r := op.Request.(type) {
	case *pb.RequestOp_RequestRange:
		resp, err := t.get(r.RequestRange)
		return &pb.ResponseOp{Response: &pb.ResponseOp_ResponseRange{ResponseRange: resp}}, err
	case *pb.RequestOp_RequestPut:
		resp, err := t.put(r.RequestPut)
		return &pb.ResponseOp{Response: &pb.ResponseOp_ResponsePut{ResponsePut: resp}}, err
	case *pb.RequestOp_RequestDeleteRange:
		return &pb.ResponseOp{Response: &pb.ResponseOp_ResponseDeleteRange{ResponseDeleteRange: t.delete(r.RequestDeleteRange)}}, nil
	}
	return &pb.ResponseOp{}, nil
}

// current returns the keys of a span with the changes so far.
func (t *txn) current(span Span) []*mvccpb.KeyValue {
	kvs := t.store.Range(span, t.base)
	for _, change := range t.changes {
		if !span.Holds(change.Key) {
			continue
		}
		at, found := slices.BinarySearchFunc(kvs, change, func(a, b *mvccpb.KeyValue) int { return bytes.Compare(a.Key, b.Key) })
		if found {
			kvs = slices.Delete(kvs, at, at+1)
		}
		if change.Version > 0 {
			kvs = slices.Insert(kvs, at, change)
		}
	}
	return kvs
}

func (t *txn) get(r *pb.RangeRequest) (*pb.RangeResponse, error) {
	span := Span{r.Key, r.RangeEnd}
	var kvs []*mvccpb.KeyValue
	switch {
	case r.Revision > t.base:
		return nil, rpctypes.ErrFutureRev
	case r.Revision > 0:
		kvs = t.store.Range(span, r.Revision)
	default:
		kvs = t.current(span)
	}
	outside := func(value, least, most int64) bool { return least != 0 && value < least || most != 0 && value > most }
	count := int64(len(kvs)) // the filters do not lower it
	return &pb.RangeResponse{Count: count, Kvs: slices.DeleteFunc(kvs, func(kv *mvccpb.KeyValue) bool {
		return outside(kv.ModRevision, r.MinModRevision, r.MaxModRevision) || outside(kv.CreateRevision, r.MinCreateRevision, r.MaxCreateRevision)
	})}, nil
}

func (t *txn) put(r *pb.PutRequest) (*pb.PutResponse, error) {
	resp := &pb.PutResponse{}
	kv := &mvccpb.KeyValue{Key: r.Key, Value: r.Value, Lease: r.Lease, CreateRevision: t.base + 1, ModRevision: t.base + 1, Version: 1}
	if held := t.current(Span{Key: r.Key}); len(held) > 0 {
		old := held[0]
		kv.CreateRevision, kv.Version = old.CreateRevision, old.Version+1
		if r.IgnoreValue {
			kv.Value = old.Value
		}
		if r.IgnoreLease {
			kv.Lease = old.Lease
		}
		if r.PrevKv {
			resp.PrevKv = old
		}
	} else if r.IgnoreValue || r.IgnoreLease {
		return nil, rpctypes.ErrKeyNotFound
	}
	t.changes = append(t.changes, kv)
	return resp, nil
}

func (t *txn) delete(r *pb.DeleteRangeRequest) *pb.DeleteRangeResponse {
	held := t.current(Span{r.Key, r.RangeEnd})
	t.changes = append(t.changes, deletions(held, t.base+1)...)
	resp := &pb.DeleteRangeResponse{Deleted: int64(len(held))}
	if r.PrevKv {
		resp.PrevKvs = held
	}
	return resp
}

func deletions(kvs []*mvccpb.KeyValue, revision int64) (changes []*mvccpb.KeyValue) {
	for _, kv := range kvs {
		changes = append(changes, &mvccpb.KeyValue{Key: kv.Key, ModRevision: revision})
	}
	return changes
}

// holds reports whether every key of a comparison passes it. A missing key has zeros
// for its numbers, and no value that could pass.
func (t *txn) holds(c *pb.Compare) bool {
	kvs := t.store.Range(Span{c.Key, c.RangeEnd}, t.base)
	if len(kvs) == 0 {
		return c.Target != pb.Compare_VALUE && passes(c, &mvccpb.KeyValue{})
	}
	return !slices.ContainsFunc(kvs, func(kv *mvccpb.KeyValue) bool { return !passes(c, kv) })
}

func passes(c *pb.Compare, kv *mvccpb.KeyValue) bool {
	var order int
	switch c.Target {
	case pb.Compare_VALUE:
		order = bytes.Compare(kv.Value, c.GetValue())
	case pb.Compare_VERSION:
		order = cmp.Compare(kv.Version, c.GetVersion())
	case pb.Compare_CREATE:
		order = cmp.Compare(kv.CreateRevision, c.GetCreateRevision())
	case pb.Compare_MOD:
		order = cmp.Compare(kv.ModRevision, c.GetModRevision())
	case pb.Compare_LEASE:
		order = cmp.Compare(kv.Lease, c.GetLease())
	}
	switch c.Result {
	case pb.Compare_GREATER:
		return order > 0
	case pb.Compare_LESS:
		return order < 0
	case pb.Compare_NOT_EQUAL:
		return order != 0
	}
	return order == 0
}
