package guarantee

import (
	"errors"
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// checkRefusal judges an error that says for sure that the request did nothing. Any other
// error, such as a timeout, may come at any time and promises nothing.
func (c *checker) checkRefusal(r *history.Request) {
	invalid := isOneOf(r.Err, rpctypes.ErrEmptyKey, rpctypes.ErrValueProvided, rpctypes.ErrLeaseProvided, rpctypes.ErrTooManyOps)
	denied := errors.Is(r.Err, rpctypes.ErrPermissionDenied)
	if !invalid && !denied && !isOneOf(r.Err, rpctypes.ErrCompacted, rpctypes.ErrFutureRev, rpctypes.ErrKeyNotFound,
		rpctypes.ErrLeaseNotFound, rpctypes.ErrDuplicateKey) {
		return
	}
	var asked []int64
	for _, part := range etcdmodel.Parts(r.Op) {
		if revision := part.GetRequestRange().GetRevision(); revision != 0 {
			asked = append(asked, revision)
		}
	}
	switch made := c.revisionsOf(r); {
	case len(made) > 0 && denied:
		c.diverge(outcome.Permissions, "write-denied", fmt.Sprintf("a write was denied that the log allows, as revision %d", made[0]), &r.Call)
	case len(made) > 0:
		c.diverge(outcome.Serializability, "refused", fmt.Sprintf("a write was refused that the log applies, as revision %d", made[0]), &r.Call)
	case r.Invalid:
	case invalid || errors.Is(r.Err, rpctypes.ErrDuplicateKey) && !etcdmodel.Overlaps([]*pb.RequestOp{r.Op}):
		c.report(outcome.Requests, "refused", "a valid request was refused as invalid", &r.Call)
	case denied:
		c.checkDenied(r)
	case errors.Is(r.Err, rpctypes.ErrKeyNotFound):
		if !c.mayFail(r, rpctypes.ErrKeyNotFound) {
			c.report(outcome.Serializability, "key-not-found", "a key was not found that was there all along", r.Floor, &r.Call)
		}
	case errors.Is(r.Err, rpctypes.ErrCompacted):
		// Inside a transaction etcd takes a negative revision for a compacted one.
		if !slices.ContainsFunc(asked, func(revision int64) bool {
			return revision < 0 && r.Op.GetRequestTxn() != nil || revision > 0 && c.mayBeCompacted(r.Returned, revision)
		}) {
			c.report(outcome.Compaction, "too-much", "a revision was refused as compacted, and no compaction had passed it", &r.Call)
		}
	case errors.Is(r.Err, rpctypes.ErrFutureRev):
		if len(asked) == 0 || !etcdmodel.IsLocal(r.Op) && slices.Max(asked) <= r.FloorRevision() {
			c.report(outcome.Linearizability, "stale-read", "a revision that had been seen was refused as being in the future", r.Floor, &r.Call)
		}
	}
}

// mayFail reports whether the model gives a request that error at some revision that it may have met.
func (c *checker) mayFail(r *history.Request, refusal error) bool {
	last := c.model.Revision()
	for _, later := range c.Requests {
		if later.Answered() && r.Returned.Before(later.Called) && !etcdmodel.IsLocal(later.Op) {
			last = min(last, later.Revision)
			break
		}
	}
	for revision := min(max(r.FloorRevision(), 1), last); revision <= last; revision++ {
		if _, err := c.model.Txn(etcdmodel.AsTxn(r.Op), revision); errors.Is(err, refusal) {
			return true
		}
	}
	return false
}
