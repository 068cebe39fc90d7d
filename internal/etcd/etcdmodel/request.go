package etcdmodel

import (
	"bytes"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
)

// RangeOp, PutOp, DeleteOp and TxnOp wrap a request for a transaction. A request on its
// own does what a transaction does that holds only that request.

// RangeOp wraps a range.
func RangeOp(r *pb.RangeRequest) *pb.RequestOp {
	return &pb.RequestOp{Request: &pb.RequestOp_RequestRange{RequestRange: r}}
}

// PutOp wraps a put.
func PutOp(r *pb.PutRequest) *pb.RequestOp {
	return &pb.RequestOp{Request: &pb.RequestOp_RequestPut{RequestPut: r}}
}

// DeleteOp wraps a delete.
func DeleteOp(r *pb.DeleteRangeRequest) *pb.RequestOp {
	return &pb.RequestOp{Request: &pb.RequestOp_RequestDeleteRange{RequestDeleteRange: r}}
}

// TxnOp wraps a transaction.
func TxnOp(r *pb.TxnRequest) *pb.RequestOp {
	return &pb.RequestOp{Request: &pb.RequestOp_RequestTxn{RequestTxn: r}}
}

// AsTxn returns a transaction that does what op does.
func AsTxn(op *pb.RequestOp) *pb.TxnRequest {
	if txn := op.GetRequestTxn(); txn != nil {
		return txn
	}
	return &pb.TxnRequest{Success: []*pb.RequestOp{op}}
}

// Parts returns op and all that it holds, at any depth and in both branches.
func Parts(op *pb.RequestOp) []*pb.RequestOp {
	parts := []*pb.RequestOp{op}
	for _, inner := range slices.Concat(op.GetRequestTxn().GetSuccess(), op.GetRequestTxn().GetFailure()) {
		parts = append(parts, Parts(inner)...)
	}
	return parts
}

// IsLocal reports whether a member answers op from its own state, however old. So it does
// for a transaction that holds nothing but serializable ranges, also if it holds none.
func IsLocal(op *pb.RequestOp) bool {
	txn := AsTxn(op)
	return !slices.ContainsFunc(slices.Concat(txn.Success, txn.Failure), func(op *pb.RequestOp) bool {
		return !op.GetRequestRange().GetSerializable()
	})
}

// IsReadOnly reports whether op holds nothing but ranges, and so stays out of raft's log.
func IsReadOnly(op *pb.RequestOp) bool {
	txn := AsTxn(op)
	return !slices.ContainsFunc(slices.Concat(txn.Success, txn.Failure), func(op *pb.RequestOp) bool { return op.GetRequestRange() == nil })
}

// Overlaps reports whether some part of ops puts a key that another writes too, in any branches.
func Overlaps(ops []*pb.RequestOp) bool {
	parts := Parts(TxnOp(&pb.TxnRequest{Success: ops}))
	for _, part := range parts {
		put := part.GetRequestPut()
		if put != nil && slices.ContainsFunc(parts, func(other *pb.RequestOp) bool {
			del := other.GetRequestDeleteRange()
			return other != part && bytes.Equal(other.GetRequestPut().GetKey(), put.Key) || del != nil && Span{del.Key, del.RangeEnd}.Holds(put.Key)
		}) {
			return true
		}
	}
	return false
}
