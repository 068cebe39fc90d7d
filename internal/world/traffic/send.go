package traffic

import (
	"context"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/etcdsim/etcdsim/internal/world/history"
)

// request sends a range, a put, a delete or a transaction, and returns its record.
func (a *actor) request(op *pb.RequestOp) *history.Request { return a.send(&history.Request{Op: op}) }

func (a *actor) send(r *history.Request) *history.Request {
	r.User = a.user
	a.call(r, func(ctx context.Context) (*pb.ResponseHeader, error) {
		resp, err := a.etcd.Do(ctx, clientOp(r.Op))
		if err != nil {
			return nil, err
		}
		r.Answer = asTxnResponse(resp)
		return r.Answer.Header, nil
	})
	return r
}

// compact waits for the old revisions to be gone from the disk, now and then.
func (a *actor) compact(to int64) {
	var opts []clientv3.CompactOption
	if a.chance(0.3) {
		opts = append(opts, clientv3.WithCompactPhysical())
	}
	a.call(&history.Compaction{To: to}, func(ctx context.Context) (*pb.ResponseHeader, error) {
		resp, err := a.etcd.Compact(ctx, to, opts...)
		return (*pb.CompactionResponse)(resp).GetHeader(), err
	})
}

func asTxnResponse(resp clientv3.OpResponse) *pb.TxnResponse {
	var header *pb.ResponseHeader
	answer := &pb.ResponseOp{}
	switch {
	case resp.Get() != nil:
		header, answer.Response = resp.Get().Header, &pb.ResponseOp_ResponseRange{ResponseRange: (*pb.RangeResponse)(resp.Get())}
	case resp.Put() != nil:
		header, answer.Response = resp.Put().Header, &pb.ResponseOp_ResponsePut{ResponsePut: (*pb.PutResponse)(resp.Put())}
	case resp.Del() != nil:
		header, answer.Response = resp.Del().Header, &pb.ResponseOp_ResponseDeleteRange{ResponseDeleteRange: (*pb.DeleteRangeResponse)(resp.Del())}
	default:
		return (*pb.TxnResponse)(resp.Txn())
	}
	return &pb.TxnResponse{Header: header, Succeeded: true, Responses: []*pb.ResponseOp{answer}}
}

// options collects those of client/v3.
type options []clientv3.OpOption

func (o *options) add(option clientv3.OpOption, wanted bool) {
	if wanted {
		*o = append(*o, option)
	}
}

// spanOptions says a span as a user of client/v3 would.
func spanOptions(key, end []byte) options {
	switch {
	case len(end) == 0:
		return nil
	case len(key) > 0 && string(end) == clientv3.GetPrefixRangeEnd(string(key)):
		return options{clientv3.WithPrefix()}
	case len(key) > 0 && string(end) == "\x00":
		return options{clientv3.WithFromKey()}
	}
	return options{clientv3.WithRange(string(end))}
}

// clientOp says a request as a user of client/v3 would, so that the client's own translation is under test too.
func clientOp(op *pb.RequestOp) clientv3.Op {
	switch r := op.Request.(type) {
	case *pb.RequestOp_RequestRange:
		return clientGet(r.RequestRange)
	case *pb.RequestOp_RequestPut:
		put := r.RequestPut
		opts := options{clientv3.WithLease(clientv3.LeaseID(put.Lease))}
		opts.add(clientv3.WithPrevKV(), put.PrevKv)
		opts.add(clientv3.WithIgnoreValue(), put.IgnoreValue)
		opts.add(clientv3.WithIgnoreLease(), put.IgnoreLease)
		return clientv3.OpPut(string(put.Key), string(put.Value), opts...)
	case *pb.RequestOp_RequestDeleteRange:
		del := r.RequestDeleteRange
		opts := spanOptions(del.Key, del.RangeEnd)
		opts.add(clientv3.WithPrevKV(), del.PrevKv)
		return clientv3.OpDelete(string(del.Key), opts...)
	}
	txn := op.GetRequestTxn()
	return clientv3.OpTxn(convert(txn.Compare, clientCompare), convert(txn.Success, clientOp), convert(txn.Failure, clientOp))
}

func convert[T, U any](items []T, f func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = f(item)
	}
	return converted
}

func clientGet(r *pb.RangeRequest) clientv3.Op {
	opts := append(spanOptions(r.Key, r.RangeEnd), clientv3.WithRev(r.Revision), clientv3.WithLimit(r.Limit),
		clientv3.WithMinModRev(r.MinModRevision), clientv3.WithMaxModRev(r.MaxModRevision),
		clientv3.WithMinCreateRev(r.MinCreateRevision), clientv3.WithMaxCreateRev(r.MaxCreateRevision))
	opts.add(clientv3.WithSort(clientv3.SortTarget(r.SortTarget), clientv3.SortOrder(r.SortOrder)), r.SortTarget != 0 || r.SortOrder != 0)
	opts.add(clientv3.WithSerializable(), r.Serializable)
	opts.add(clientv3.WithKeysOnly(), r.KeysOnly)
	opts.add(clientv3.WithCountOnly(), r.CountOnly)
	return clientv3.OpGet(string(r.Key), opts...)
}

func clientCompare(c *pb.Compare) clientv3.Cmp {
	key, operator := string(c.Key), history.Operator(c.Result)
	var made clientv3.Cmp
	switch c.Target {
	case pb.Compare_VALUE:
		made = clientv3.Compare(clientv3.Value(key), operator, string(c.GetValue()))
	case pb.Compare_VERSION:
		made = clientv3.Compare(clientv3.Version(key), operator, c.GetVersion())
	case pb.Compare_CREATE:
		made = clientv3.Compare(clientv3.CreateRevision(key), operator, c.GetCreateRevision())
	case pb.Compare_MOD:
		made = clientv3.Compare(clientv3.ModRevision(key), operator, c.GetModRevision())
	case pb.Compare_LEASE:
		made = clientv3.Compare(clientv3.LeaseValue(key), operator, c.GetLease())
	}
	if len(c.RangeEnd) > 0 {
		return made.WithRange(string(c.RangeEnd))
	}
	return made
}
