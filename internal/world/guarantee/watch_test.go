package guarantee_test

import (
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"

	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

type watch struct {
	*history.Watch
	run *run
}

// watch watches all keys.
func (r *run) watch(start int64) watch {
	w := &history.Watch{User: r.user, Resumes: true, Request: &pb.WatchCreateRequest{Key: []byte("a"), RangeEnd: []byte("z"), StartRevision: start}}
	r.record(w, r.member.Revision(), nil)
	return watch{w, r}
}

// gets records a response with all the changes of some revisions.
func (w watch) gets(revisions ...int64) *history.WatchResponse {
	response := &history.WatchResponse{Watch: w.Watch}
	for _, revision := range revisions {
		for _, kv := range w.run.member.Changes(revision) {
			event := &mvccpb.Event{Kv: kv}
			if kv.Version == 0 {
				event.Type = mvccpb.DELETE
			}
			response.Events = append(response.Events, event)
		}
	}
	w.run.record(response, w.run.member.Revision(), nil)
	return response
}

func (w watch) progress(revision int64) *history.WatchResponse {
	response := &history.WatchResponse{Watch: w.Watch}
	w.run.record(response, revision, nil)
	return response
}

func (w watch) cancel(compactedTo int64) *history.WatchResponse {
	response := &history.WatchResponse{Watch: w.Watch, Canceled: true, CompactedTo: compactedTo}
	w.run.record(response, 0, nil)
	return response
}

func TestWatchesGetEachEventOnceAndInOrder(t *testing.T) {
	prove(t, []story{
		{outcome.WatchReliable, "gap", "never got b=2@3", func(r *run) proof {
			r.fill()
			w := r.watch(2)
			return proof{&w.Call, &w.gets(2).Call, &w.gets(either(r, []int64{3, 4}, []int64{4})...).Call}
		}},
		{outcome.WatchReliable, "gap", "never got a=3@2", func(r *run) proof {
			w := r.watch(0)
			r.fill()
			return proof{&w.Call, &w.gets(either[int64](r, 2, 3)).Call}
		}},
		{outcome.WatchOrdered, "late", "later events before a=3@2", func(r *run) proof {
			r.fill()
			w := r.watch(2)
			first := w.gets(either[int64](r, 2, 3))
			w.gets(either[int64](r, 3, 2))
			return proof{&w.Call, &first.Call}
		}},
		{outcome.WatchUnique, "events", "revision 3 again", func(r *run) proof {
			r.fill()
			w := r.watch(2)
			return proof{&w.Call, &w.gets(2, 3).Call, &w.gets(either[int64](r, 4, 3)).Call}
		}},
		{outcome.WatchResumable, "events", "from revision 3 got revision 2", func(r *run) proof {
			r.fill()
			w := r.watch(3)
			return proof{&w.Call, &w.gets(either[int64](r, 3, 2)).Call}
		}},
		{outcome.WatchResumable, "after-progress", "from revision 4 got revision 3", func(r *run) proof {
			r.fill()
			w := r.watch(4)
			return proof{&w.Call, &w.progress(2).Call, &w.gets(either[int64](r, 4, 3)).Call}
		}},
		{outcome.WatchAtomic, "split", "only part of a revision", func(r *run) proof {
			write, w := r.do(txn(put("a", "1"), put("b", "2"))), r.watch(2)
			got := w.gets(2)
			r.spoil(func() { got.Events = got.Events[:1] })
			return proof{&w.Call, &write.Call, &got.Call}
		}},
		{outcome.WatchReliable, "unasked", "is owed []", func(r *run) proof {
			write, w := r.do(put("a", "1")), r.watch(2)
			w.Request.Filters = append(w.Request.Filters, either(r, pb.WatchCreateRequest_NODELETE, pb.WatchCreateRequest_NOPUT))
			return proof{&w.Call, &write.Call, &w.gets(2).Call}
		}},
		{outcome.WatchReliable, "other-event", "that revision is [a=1@2", func(r *run) proof {
			write, w := r.do(put("a", "1")), r.watch(2)
			got := w.gets(2)
			r.spoil(func() { got.Events[0].Type = mvccpb.DELETE })
			return proof{&w.Call, &write.Call, &got.Call}
		}},
		{outcome.Durability, "lost", "seen at revision 2", func(r *run) proof {
			w := r.watch(2)
			r.apply(r.entry(put("a", "1")), !r.spoiled)
			return proof{&w.gets(2).Call}
		}},
		{outcome.WatchReliable, "after-cancel", "after its end", func(r *run) proof {
			r.fill()
			w := r.watch(2)
			end := w.cancel(0)
			return proof{&w.Call, &end.Call, &either(r, w.cancel, w.progress)(0).Call}
		}},
	})
}

func TestANoticeOfProgressIsAPromise(t *testing.T) {
	const b = outcome.WatchBookmarkable
	prove(t, []story{
		{b, "early", "came before b=2@3", func(r *run) proof {
			r.fill()
			w := r.watch(2)
			calls := proof{&w.Call, &w.gets(2).Call, &w.progress(either[int64](r, 2, 3)).Call}
			w.gets(3)
			return calls
		}},
		{b, "early", "came without a=3@2", func(r *run) proof {
			r.fill()
			w := r.watch(2)
			return proof{&w.Call, &w.progress(either[int64](r, 1, 2)).Call}
		}},
		{b, "early", "came before revision 3", func(r *run) proof {
			r.fill()
			w := r.watch(3)
			w.Request.Key = []byte(either(r, "b", "c"))
			return proof{&w.Call, &w.progress(either[int64](r, 2, 3)).Call, &w.gets(3).Call}
		}},
		{outcome.Revisions, "ahead", "the whole log makes only 4", func(r *run) proof {
			r.fill()
			w := r.watch(5)
			return proof{&w.Call, &w.progress(either[int64](r, 4, 5)).Call}
		}},
	})
}

func TestACompactionExcusesOnlyWhatItTook(t *testing.T) {
	// deleted watches from revision 5, which deletes and is compacted to.
	deleted := func(r *run, op *pb.RequestOp) watch {
		r.fill()
		r.do(op)
		r.do(put("d", "4"))
		r.compact(5)
		return r.watch(5)
	}
	prove(t, []story{
		{outcome.WatchReliable, "delete-at-compaction", "never got delete a@5", func(r *run) proof {
			w := deleted(r, del("a"))
			return proof{&w.Call, &w.gets(either[int64](r, 5, 6)).Call}
		}},
		{outcome.WatchReliable, "delete-at-compaction", "never got delete a@5", func(r *run) proof {
			w := deleted(r, del("a"))
			return proof{&w.Call, &w.progress(either[int64](r, 4, 5)).Call}
		}},
		{outcome.WatchReliable, "delete-at-compaction", "only part", func(r *run) proof {
			w := deleted(r, txn(del("a"), put("b", "5")))
			got := w.gets(5)
			r.spoil(func() { got.Events = got.Events[1:] })
			return proof{&w.Call, &got.Call}
		}},
		{outcome.WatchReliable, "compacted", "was not canceled", func(r *run) proof {
			r.fill()
			r.compact(3)
			w := r.watch(either[int64](r, 3, 2))
			return proof{&w.Call, &w.gets(3).Call}
		}},
		{outcome.WatchResumable, "canceled", "at revision 3 was canceled for a compaction to 3", func(r *run) proof {
			r.fill()
			r.compact(3)
			w := r.watch(either[int64](r, 2, 3))
			return proof{&w.Call, &w.cancel(3).Call}
		}},
		{outcome.WatchResumable, "canceled", "compaction to 4", func(r *run) proof {
			w := r.watch(0)
			w.progress(1)
			r.fill()
			r.compact(3)
			return proof{&w.Call, &w.cancel(either[int64](r, 3, 4)).Call}
		}},
		{outcome.WatchPrevious, "missing", "is a=3@2", func(r *run) proof {
			r.fill()
			r.do(del("a"))
			r.compact(either[int64](r, 5, 4))
			w := r.watch(5)
			w.Request.PrevKv = true
			return proof{&w.Call, &w.gets(5).Call}
		}},
		{outcome.WatchPrevious, "wrong", "is a=2@3", func(r *run) proof {
			r.do(put("a", "1"))
			r.do(put("a", "2"))
			r.do(put("a", "3"))
			w := r.watch(4)
			got := w.gets(4)
			w.Request.PrevKv, got.Events[0].PrevKv = true, r.member.Changes(either[int64](r, 3, 2))[0]
			return proof{&w.Call, &got.Call}
		}},
	})
}
