package guarantee

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// checkRequest judges a range, a put, a delete or a transaction.
func (c *checker) checkRequest(r *history.Request) {
	c.checkAppliedOnce(r)
	switch {
	case r.Err != nil:
		c.checkRefusal(r)
	case !r.Answered():
	case r.Invalid:
		c.report(outcome.Requests, "accepted", "a request that breaks the rules of the API was accepted", &r.Call)
	case c.checkAnswer(r):
		c.checkRealTime(r)
		c.checkPermitted(r)
	}
}

// taken returns the ranges, puts and deletes that an answer says were done, each with its own answer.
func taken(req *pb.TxnRequest, resp *pb.TxnResponse) (ops []*pb.RequestOp, answers []*pb.ResponseOp) {
	branch := req.Failure
	if resp.GetSucceeded() {
		branch = req.Success
	}
	for i, op := range branch[:min(len(branch), len(resp.GetResponses()))] {
		if nested := op.GetRequestTxn(); nested != nil {
			innerOps, innerAnswers := taken(nested, resp.Responses[i].GetResponseTxn())
			ops, answers = append(ops, innerOps...), append(answers, innerAnswers...)
		} else {
			ops, answers = append(ops, op), append(answers, resp.Responses[i])
		}
	}
	return ops, answers
}

// wrote reports whether the answer says that the request made a revision.
func wrote(r *history.Request) bool {
	_, answers := taken(etcdmodel.AsTxn(r.Op), r.Answer)
	return slices.ContainsFunc(answers, func(a *pb.ResponseOp) bool {
		return a.GetResponsePut() != nil || a.GetResponseDeleteRange().GetDeleted() > 0
	})
}

// checkAnswer compares an answer with the model at its revision, and reports whether they agree.
func (c *checker) checkAnswer(r *history.Request) bool {
	txn := etcdmodel.AsTxn(r.Op)
	ops, answers := taken(txn, r.Answer)
	for i, op := range ops {
		if put := op.GetRequestPut(); put != nil && !c.checkFate(put.Value, r.Revision, &r.Call) {
			return false
		}
		for _, kv := range keysIn(answers[i]) {
			if !c.checkKey(kv, &r.Call) {
				return false
			}
		}
	}
	if r.Revision > c.model.Revision() || r.Revision < 1 {
		c.diverge(outcome.Revisions, ahead, fmt.Sprintf("an answer has revision %d, but the whole log makes only %d", r.Revision, c.model.Revision()), &r.Call)
		return false
	}
	base := r.Revision
	if wrote(r) {
		base--
	}
	want, err := c.model.Txn(txn, base)
	if err != nil {
		c.diverge(outcome.Serializability, "not-refused", fmt.Sprintf("on top of revision %d a request must fail with %q, but it passed", base, err), &r.Call)
		return false
	}
	if d := compareTxn(txn, r.Answer, want.Response); d != nil {
		c.diverge(outcome.Serializability, d.symptom, fmt.Sprintf("an answer is wrong for revision %d: %s", base, d.problem), c.writerOf(base), &r.Call)
		return false
	}
	return !wrote(r) || c.checkChanges(r, want.Changes)
}

// checkChanges reports whether the request's revision is its own in the log.
func (c *checker) checkChanges(r *history.Request, want []*mvccpb.KeyValue) bool {
	if logged := c.model.Changes(r.Revision); !slices.EqualFunc(logged, want, sameKey) {
		c.diverge(outcome.Durability, "other-write", fmt.Sprintf("a write was acknowledged as revision %d, but in the log that is %s",
			r.Revision, history.KeysText(logged)), c.writerOf(r.Revision), &r.Call)
		return false
	}
	if other := c.writerOf(r.Revision); other != nil {
		c.diverge(outcome.Revisions, "shared", fmt.Sprintf("two writes were acknowledged as revision %d", r.Revision), other, &r.Call)
		return false
	}
	c.writers[r.Revision] = r
	return true
}

// The symptoms of a member whose revisions are not the log's.
const (
	ahead  Symptom = "ahead"
	behind Symptom = "behind"
)

// checkFate reports whether the log puts a value at the revision at which a client saw it
// written. No value is sent twice, so it names its request.
func (c *checker) checkFate(value []byte, revision int64, seenBy *history.Call) bool {
	fates := c.model.Puts[string(value)]
	if len(value) == 0 || slices.ContainsFunc(fates, func(f etcdmodel.Fate) bool { return f.Revision == revision }) {
		return true
	}
	writer := c.senderOf(value)
	if len(fates) == 0 {
		c.diverge(outcome.Durability, "lost", fmt.Sprintf("a write was seen at revision %d, and is not in the cluster's log", revision), writer, seenBy)
		return false
	}
	switch fate := slices.MaxFunc(fates, func(a, b etcdmodel.Fate) int { return cmp.Compare(a.Revision, b.Revision) }); {
	case fate.Revision == 0 && isOneOf(fate.Refusal, rpctypes.ErrPermissionDenied, etcdmodel.ErrOldAuthRevision):
		c.diverge(outcome.Permissions, "write-allowed", fmt.Sprintf("a write took effect that the log refuses with %q", fate.Refusal), writer, seenBy)
	case fate.Revision == 0 && fate.Refusal != nil:
		c.diverge(outcome.Serializability, "not-refused", fmt.Sprintf("a write took effect that the log refuses with %q", fate.Refusal), writer, seenBy)
	case fate.Revision == 0:
		c.diverge(outcome.Serializability, "branch", "a write took effect whose branch is not taken at its place in the log", writer, seenBy)
	case revision > fate.Revision:
		c.diverge(outcome.Revisions, ahead, fmt.Sprintf("a member has made more revisions than its log: it holds at %d the write that is revision %d",
			revision, fate.Revision), writer, seenBy)
	default:
		c.diverge(outcome.Revisions, behind, fmt.Sprintf("a member has made fewer revisions than its log: it holds at %d the write that is revision %d",
			revision, fate.Revision), writer, seenBy)
	}
	return false
}

// checkKey reports whether the value of a key that a client saw was written at that revision.
func (c *checker) checkKey(kv *mvccpb.KeyValue, seenBy *history.Call) bool {
	// A put that keeps the old value has none of its own.
	kept := slices.ContainsFunc(c.model.Changes(kv.ModRevision), func(logged *mvccpb.KeyValue) bool { return bytes.Equal(logged.Value, kv.Value) })
	return kept || c.checkFate(kv.Value, kv.ModRevision, seenBy)
}

// senderOf returns the request that held a value, or nil if it was none of the load's.
func (c *checker) senderOf(value []byte) *history.Call {
	if c.senders == nil {
		c.senders = map[string]*history.Call{}
		for _, r := range c.Requests {
			for _, value := range valuesOf(r.Op) {
				c.senders[value] = &r.Call
			}
		}
	}
	return c.senders[string(value)]
}

func valuesOf(op *pb.RequestOp) (values []string) {
	for _, part := range etcdmodel.Parts(op) {
		if value := part.GetRequestPut().GetValue(); len(value) > 0 {
			values = append(values, string(value))
		}
	}
	return values
}

// revisionsOf returns the revisions that the puts of a request made in the log.
func (c *checker) revisionsOf(r *history.Request) (revisions []int64) {
	for _, value := range valuesOf(r.Op) {
		for _, fate := range c.model.Puts[value] {
			if fate.Revision != 0 && !slices.Contains(revisions, fate.Revision) {
				revisions = append(revisions, fate.Revision)
			}
		}
	}
	return revisions
}

func (c *checker) checkAppliedOnce(r *history.Request) {
	if revisions := c.revisionsOf(r); len(revisions) > 1 {
		c.report(outcome.Serializability, "twice", fmt.Sprintf("one request is in the log twice, and made the revisions %v", revisions), &r.Call)
	}
}

// checkRealTime demands that a request sees all that was seen before it was sent.
func (c *checker) checkRealTime(r *history.Request) {
	if etcdmodel.IsLocal(r.Op) {
		return
	}
	switch floor := r.FloorRevision(); {
	case etcdmodel.IsReadOnly(r.Op) && r.Revision < floor:
		c.report(outcome.Linearizability, "stale-read", fmt.Sprintf("a read got revision %d after revision %d was seen", r.Revision, floor), r.Floor, &r.Call)
	case r.Revision < floor || wrote(r) && r.Revision == floor:
		c.diverge(outcome.Revisions, "backwards", fmt.Sprintf("a write got revision %d after revision %d was seen", r.Revision, floor), r.Floor, &r.Call)
	}
	ops, _ := taken(etcdmodel.AsTxn(r.Op), r.Answer)
	for _, op := range ops {
		if revision := op.GetRequestRange().GetRevision(); revision > 0 {
			if compaction := c.compactedBefore(r.Called, revision); compaction != nil {
				c.report(outcome.Compaction, "read", fmt.Sprintf("revision %d was read after it was compacted", revision), compaction, &r.Call)
			}
		}
	}
}
