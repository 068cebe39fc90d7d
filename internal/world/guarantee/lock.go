package guarantee

import (
	"fmt"
	"maps"
	"slices"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// checkLocks judges the mutex and election recipes, and the writes that they fence.
func (c *checker) checkLocks() {
	for _, hold := range c.Holds {
		if hold.Answered() && hold.SeenAt <= c.model.Revision() {
			c.checkHold(hold)
		}
	}
	newest := map[string]*history.Request{} // by the key that it wrote
	for _, revision := range slices.Sorted(maps.Keys(c.writers)) {
		r := c.writers[revision]
		if r.Fence == 0 {
			continue
		}
		key := string(c.model.Changes(revision)[0].Key)
		if before := newest[key]; before != nil && before.Fence > r.Fence {
			c.report(outcome.Locks, "fence", "the holder of a lock wrote after a later holder had", &before.Call, &r.Call)
		}
		newest[key] = r
	}
}

func (c *checker) checkHold(hold *history.Hold) {
	waiting := c.model.Range(etcdmodel.Span{Key: []byte(hold.Prefix), End: []byte(clientv3.GetPrefixRangeEnd(hold.Prefix))}, hold.SeenAt)
	own := slices.IndexFunc(waiting, func(kv *mvccpb.KeyValue) bool { return string(kv.Key) == hold.Key })
	if own < 0 {
		if !hold.Election {
			c.report(outcome.Locks, "without-key", fmt.Sprintf("a lock was taken at revision %d, when its key was gone", hold.SeenAt), &hold.Call)
		}
		return
	}
	for _, kv := range waiting {
		if kv.CreateRevision < waiting[own].CreateRevision {
			c.report(outcome.Locks, "two-holders", fmt.Sprintf("at revision %d it was still held by %s", hold.SeenAt, history.KeyText(kv)), &hold.Call)
		}
	}
}
