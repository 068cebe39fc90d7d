package history

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/grpc/status"
)

// Line returns the call as a line of a proof. hostOf names the host of a member ID.
func (c *Call) Line(hostOf func(member uint64) string) string {
	text := fmt.Sprintf("%8.3fs to %.3fs, on %s: %s", c.Called.At.Seconds(), c.Returned.At.Seconds(), c.Client, c.what)
	switch {
	case c.Returned.Order == 0:
		return fmt.Sprintf("%8.3fs, on %s: %s; no answer", c.Called.At.Seconds(), c.Client, c.what)
	case c.Err != nil:
		return text + "; " + status.Convert(c.Err).Message()
	case c.Member == 0:
		return text
	}
	return fmt.Sprintf("%s; revision %d from %s in term %d", text, c.Revision, hostOf(c.Member), c.Term)
}

// words joins what is not empty.
func words(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func flag(name string, set bool) string {
	if set {
		return name
	}
	return ""
}

func number(name string, n int64) string { return flag(fmt.Sprint(name, "=", n), n != 0) }

func leaseText(id int64) string { return flag(fmt.Sprintf("lease=%x", id), id != 0) }

// short quotes the start of a key or a value, unless it is plain.
func short(text []byte) string {
	const width = 24
	if len(text) > width {
		return short(text[:width]) + "..."
	}
	if quoted := strconv.QuoteToASCII(string(text)); len(text) == 0 || len(quoted) != len(text)+2 {
		return quoted
	}
	return string(text)
}

func span(key, end []byte) string { return short(key) + flag(".."+short(end), len(end) > 0) }

// list shows the first few of items.
func list[T any](items []T, text func(T) string) string {
	const most = 6
	var texts []string
	for _, item := range items[:min(len(items), most)] {
		texts = append(texts, text(item))
	}
	return "[" + strings.Join(texts, ", ") + flag(fmt.Sprintf(" and %d more", len(items)-most), len(items) > most) + "]"
}

// KeyText shows a key with all that etcd holds about it. One without a version is a deletion.
func KeyText(kv *mvccpb.KeyValue) string {
	switch {
	case kv == nil:
		return "nothing"
	case kv.Version == 0:
		return fmt.Sprintf("delete %s@%d", short(kv.Key), kv.ModRevision)
	}
	return words(fmt.Sprintf("%s=%s@%d created=%d version=%d", short(kv.Key), short(kv.Value), kv.ModRevision, kv.CreateRevision, kv.Version), leaseText(kv.Lease))
}

// KeysText shows the first few keys.
func KeysText(kvs []*mvccpb.KeyValue) string { return list(kvs, KeyText) }

func opText(op *pb.RequestOp) string {
	switch r := op.Request.(type) {
	case *pb.RequestOp_RequestRange:
		return rangeText(r.RequestRange)
	case *pb.RequestOp_RequestPut:
		put := r.RequestPut
		return words("put", short(put.Key), short(put.Value), leaseText(put.Lease), flag("prev-kv", put.PrevKv),
			flag("ignore-value", put.IgnoreValue), flag("ignore-lease", put.IgnoreLease))
	case *pb.RequestOp_RequestDeleteRange:
		return words("del", span(r.RequestDeleteRange.Key, r.RequestDeleteRange.RangeEnd), flag("prev-kv", r.RequestDeleteRange.PrevKv))
	}
	txn := op.GetRequestTxn()
	return words("txn", flag("if "+list(txn.Compare, compareText), len(txn.Compare) > 0), "then", list(txn.Success, opText),
		flag("else "+list(txn.Failure, opText), len(txn.Failure) > 0))
}

func rangeText(r *pb.RangeRequest) string {
	return words("get", span(r.Key, r.RangeEnd), number("rev", r.Revision), number("limit", r.Limit),
		flag(fmt.Sprint("sort=", r.SortTarget, ",", r.SortOrder), r.SortTarget != 0 || r.SortOrder != 0),
		flag("serializable", r.Serializable), flag("keys-only", r.KeysOnly), flag("count-only", r.CountOnly),
		number("min-mod", r.MinModRevision), number("max-mod", r.MaxModRevision),
		number("min-create", r.MinCreateRevision), number("max-create", r.MaxCreateRevision))
}

func compareText(c *pb.Compare) string {
	operand := fmt.Sprint(cmp.Or(c.GetVersion(), c.GetCreateRevision(), c.GetModRevision(), c.GetLease()))
	if c.Target == pb.Compare_VALUE {
		operand = short(c.GetValue())
	}
	return fmt.Sprintf("%s(%s) %s %s", strings.ToLower(c.Target.String()), span(c.Key, c.RangeEnd), Operator(c.Result), operand)
}

// Operator returns the sign of a comparison.
func Operator(result pb.Compare_CompareResult) string {
	return [...]string{pb.Compare_EQUAL: "=", pb.Compare_GREATER: ">", pb.Compare_LESS: "<", pb.Compare_NOT_EQUAL: "!="}[result]
}

// AnswerText shows the answer to a part of a transaction.
func AnswerText(op *pb.ResponseOp) string {
	switch r := op.Response.(type) {
	case *pb.ResponseOp_ResponseRange:
		return words(KeysText(r.ResponseRange.GetKvs()), number("count", r.ResponseRange.GetCount()), flag("more", r.ResponseRange.GetMore()))
	case *pb.ResponseOp_ResponsePut:
		return words("ok", flag("prev "+KeyText(r.ResponsePut.GetPrevKv()), r.ResponsePut.GetPrevKv() != nil))
	case *pb.ResponseOp_ResponseDeleteRange:
		del := r.ResponseDeleteRange
		return words(fmt.Sprint("deleted ", del.GetDeleted()), flag(KeysText(del.GetPrevKvs()), len(del.GetPrevKvs()) > 0))
	}
	return txnAnswerText(op.GetResponseTxn())
}

func txnAnswerText(txn *pb.TxnResponse) string {
	return cmp.Or(flag("then ", txn.GetSucceeded()), "else ") + list(txn.GetResponses(), AnswerText)
}

func (r *Request) String() string {
	text := words(flag("as "+r.User, r.User != ""), opText(r.Op))
	switch {
	case !r.Answered():
		return text
	case r.Op.GetRequestTxn() == nil:
		return text + " -> " + AnswerText(r.Answer.Responses[0])
	}
	return text + " -> " + txnAnswerText(r.Answer)
}

func (c *Compaction) String() string { return fmt.Sprint("compact ", c.To) }

func (l *LeaseOp) String() string {
	text := words("lease", string(l.Verb), fmt.Sprintf("%x", l.ID), number("ttl", l.AskedTTL))
	if !l.Answered() || l.Verb == Revoke {
		return text
	}
	return words(text, "->", fmt.Sprint("ttl=", l.TTL), flag(fmt.Sprintf("keys=%q", l.Keys), l.AskKeys))
}

func (a *AuthOp) String() string {
	return a.Request.String() + flag(" -> "+a.Answer.String(), a.Answered())
}

func (l *Login) String() string { return "log in as " + l.User + " with a wrong password" }

func (l *Hold) String() string {
	return words(cmp.Or(flag("campaign", l.Election), "lock"), l.Prefix, flag("-> "+l.Key, l.Answered()))
}

func (w *Watch) String() string {
	r := w.Request
	return words(flag("as "+w.User, w.User != ""), "watch", span(r.Key, r.RangeEnd), number("rev", r.StartRevision), flag("prev-kv", r.PrevKv),
		flag("progress-notify", r.ProgressNotify), flag(fmt.Sprint(r.Filters), len(r.Filters) > 0), flag("on a bare stream", !w.Resumes))
}

func (r *WatchResponse) String() string {
	switch {
	case r.Canceled:
		return words("the watch is canceled", number("compacted", r.CompactedTo))
	case r.IsProgress():
		return "the watch gets a notice of progress"
	}
	return "the watch gets " + list(r.Events, func(e *mvccpb.Event) string {
		return words(KeyText(e.Kv), flag("prev "+KeyText(e.PrevKv), e.PrevKv != nil))
	})
}

func (s *Stall) String() string { return "give up on " + string(s.For) }
