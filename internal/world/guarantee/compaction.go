package guarantee

import (
	"errors"
	"slices"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// compactedBefore returns a compaction past a revision that was acknowledged before a moment, or nil.
func (c *checker) compactedBefore(moment history.Moment, revision int64) *history.Call {
	for _, compaction := range c.Compactions {
		if compaction.Answered() && compaction.To > revision && compaction.Returned.Before(moment) {
			return &compaction.Call
		}
	}
	return nil
}

// mayBeCompacted reports whether a compaction past a revision may have happened by a moment.
// One that the load did not ask for may have happened at any time.
func (c *checker) mayBeCompacted(moment history.Moment, revision int64) bool {
	return slices.ContainsFunc(c.model.Compactions, func(logged etcdmodel.Compaction) bool {
		// If the load's own request was acknowledged, nobody else made this one.
		return logged.To > revision && !slices.ContainsFunc(c.Compactions, func(call *history.Compaction) bool {
			return call.To == logged.To && call.Answered() && moment.Before(call.Called)
		})
	})
}

func (c *checker) checkCompactions() {
	for _, call := range c.Compactions {
		logged := slices.ContainsFunc(c.model.Compactions, func(logged etcdmodel.Compaction) bool { return logged.To == call.To })
		switch {
		case call.Answered() && !logged:
			c.diverge(outcome.Compaction, "not-refused", "a compaction was acknowledged that the log does not make", &call.Call)
		case errors.Is(call.Err, rpctypes.ErrFutureRev) && call.To <= call.FloorRevision():
			c.report(outcome.Compaction, "future", "a compaction to a revision that had been seen was refused as being in the future", call.Floor, &call.Call)
		case errors.Is(call.Err, rpctypes.ErrCompacted) && call.To >= 0 && !c.mayBeCompacted(call.Returned, call.To-1):
			c.report(outcome.Compaction, "too-much", "a revision was refused as compacted, and no compaction had reached it", &call.Call)
		}
	}
}
