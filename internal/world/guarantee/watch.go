package guarantee

import (
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// A watcher follows one watch through its responses.
type watcher struct {
	*checker
	watch *history.Watch
	start int64 // the first revision that it is owed
	// next is the first revision of which it has got nothing.
	next int64
	// lastEvents and lastProgress are the latest responses of their kinds, or nil.
	lastEvents, lastProgress *history.WatchResponse
	promised                 *history.WatchResponse // the notice of progress with the highest revision
}

// checkWatch stops at a watch's first breach, as the rest would follow from that.
func (c *checker) checkWatch(w *history.Watch) {
	if !w.Answered() {
		return
	}
	c.checkWatchPermitted(w)
	s := &watcher{checker: c, watch: w, start: w.Request.StartRevision}
	if s.start == 0 {
		// etcd reads the revision for its answer a little after it has created the watch.
		s.start = w.Revision + 1
		if at := slices.IndexFunc(w.Responses, func(r *history.WatchResponse) bool { return len(r.Events) > 0 }); at >= 0 {
			s.start = min(s.start, w.Responses[at].Events[0].Kv.ModRevision)
		}
	}
	s.next = s.start
	known := len(c.breaches)
	for i, r := range w.Responses {
		switch {
		case i > 0 && w.Responses[i-1].Canceled && !r.Canceled:
			s.fail(outcome.WatchReliable, "after-cancel", "a watch got a response after its end", &w.Responses[i-1].Call, r)
		case r.Canceled:
			s.canceled(r)
		case r.IsProgress():
			s.progress(r)
		default:
			s.events(r)
		}
		if len(c.breaches) > known {
			return
		}
	}
}

func (s *watcher) fail(guarantee outcome.Kind, symptom Symptom, problem string, because *history.Call, r *history.WatchResponse) {
	s.report(guarantee, symptom, problem, &s.watch.Call, because, &r.Call)
}

func callOf(r *history.WatchResponse) *history.Call {
	if r == nil {
		return nil
	}
	return &r.Call
}

// owed returns the changes of a revision that the watch asks for.
func (s *watcher) owed(revision int64) (changes []*mvccpb.KeyValue) {
	req := s.watch.Request
	for _, kv := range s.model.Changes(revision) {
		filter := pb.WatchCreateRequest_NOPUT
		if kv.Version == 0 {
			filter = pb.WatchCreateRequest_NODELETE
		}
		if (etcdmodel.Span{Key: req.Key, End: req.RangeEnd}).Holds(kv.Key) && !slices.Contains(req.Filters, filter) {
			changes = append(changes, kv)
		}
	}
	return changes
}

// missed returns the first change before a revision that the watch has not got, or nil.
func (s *watcher) missed(before int64) *mvccpb.KeyValue {
	for revision := max(s.next, 1); revision < min(before, s.model.Revision()+1); revision++ {
		if owed := s.owed(revision); len(owed) > 0 {
			return owed[0]
		}
	}
	return nil
}

func (s *watcher) progress(r *history.WatchResponse) {
	missed := s.missed(r.Revision + 1)
	switch {
	case r.Revision > s.model.Revision():
		s.diverge(outcome.Revisions, ahead, fmt.Sprintf("a notice of progress has revision %d, but the whole log makes only %d", r.Revision, s.model.Revision()),
			&s.watch.Call, &r.Call)
	case missed != nil && s.arrivesAfter(r, missed):
		s.fail(outcome.WatchBookmarkable, "early", fmt.Sprintf("a notice of progress to revision %d came before %s", r.Revision, history.KeyText(missed)),
			callOf(s.lastEvents), r)
	case missed != nil && s.compactedTo(missed.ModRevision) && missed.Version == 0:
		s.skipped(missed, r)
	case missed != nil:
		s.fail(outcome.WatchBookmarkable, "early", fmt.Sprintf("a notice of progress to revision %d came without %s", r.Revision, history.KeyText(missed)),
			callOf(s.lastEvents), r)
	}
	s.lastProgress = r
	if s.promised == nil || r.Revision > s.promised.Revision {
		s.promised = r
	}
}

// arrivesAfter reports whether a later response holds the revision of a change.
func (s *watcher) arrivesAfter(r *history.WatchResponse, change *mvccpb.KeyValue) bool {
	return slices.ContainsFunc(s.watch.Responses, func(later *history.WatchResponse) bool {
		return r.Returned.Before(later.Returned) &&
			slices.ContainsFunc(later.Events, func(e *mvccpb.Event) bool { return e.Kv.ModRevision == change.ModRevision })
	})
}

func (s *watcher) compactedTo(revision int64) bool {
	return slices.ContainsFunc(s.model.Compactions, func(c etcdmodel.Compaction) bool { return c.To == revision })
}

// skipped reports a change that the watch has gone past.
func (s *watcher) skipped(missed *mvccpb.KeyValue, r *history.WatchResponse) {
	symptom, context := Symptom("gap"), ""
	switch {
	case missed.Version == 0 && s.compactedTo(missed.ModRevision):
		symptom, context = "delete-at-compaction", ", the revision of a compaction"
	case s.arrivesAfter(r, missed):
		s.fail(outcome.WatchOrdered, "late", "a watch got later events before "+history.KeyText(missed), callOf(s.lastEvents), r)
		return
	case s.mayBeCompacted(r.Returned, missed.ModRevision):
		symptom, context = "compacted", ", and was not canceled for a compaction"
	}
	s.fail(outcome.WatchReliable, symptom, "a watch never got "+history.KeyText(missed)+context, callOf(s.lastEvents), r)
}

// events takes the response one revision at a time.
func (s *watcher) events(r *history.WatchResponse) {
	for rest := r.Events; len(rest) > 0; {
		revision := rest[0].Kv.ModRevision
		end := slices.IndexFunc(rest, func(e *mvccpb.Event) bool { return e.Kv.ModRevision != revision })
		if end < 0 {
			end = len(rest)
		}
		if !s.inOrder(revision, r) || !s.whole(revision, rest[:end], r) {
			return
		}
		s.next, rest = revision+1, rest[end:]
	}
	s.lastEvents = r
}

func (s *watcher) inOrder(revision int64, r *history.WatchResponse) bool {
	// A notice of progress tells client/v3 where to resume, so a wrong one is the likelier cause.
	symptom, because := Symptom("events"), callOf(s.lastEvents)
	if p := s.lastProgress; p != nil && s.watch.Resumes && p.Revision < revision {
		symptom, because = "after-progress", &p.Call
	}
	switch {
	case revision < s.start:
		s.fail(outcome.WatchResumable, symptom, fmt.Sprintf("a watch from revision %d got revision %d", s.start, revision), because, r)
	case revision < s.next:
		s.fail(outcome.WatchUnique, symptom, fmt.Sprintf("a watch that had got to revision %d got revision %d again", s.next-1, revision), because, r)
	case s.promised != nil && revision <= s.promised.Revision:
		s.fail(outcome.WatchBookmarkable, "early", fmt.Sprintf("a notice of progress to revision %d came before revision %d", s.promised.Revision, revision),
			&s.promised.Call, r)
	default:
		return true
	}
	return false
}

// whole reports whether the events are all that the watch is owed up to their revision.
func (s *watcher) whole(revision int64, events []*mvccpb.Event, r *history.WatchResponse) bool {
	var got []*mvccpb.KeyValue
	for _, e := range events {
		if !s.checkKey(e.Kv, &r.Call) {
			return false
		}
		logged := slices.ContainsFunc(s.model.Changes(revision), func(kv *mvccpb.KeyValue) bool { return sameKey(kv, e.Kv) })
		if !logged || (e.Type == mvccpb.DELETE) != (e.Kv.Version == 0) {
			s.diverge(outcome.WatchReliable, "other-event", fmt.Sprintf("a watch got %s, but in the log that revision is %s",
				history.KeyText(e.Kv), history.KeysText(s.model.Changes(revision))), &s.watch.Call, s.writerOf(revision), &r.Call)
			return false
		}
		got = append(got, e.Kv)
	}
	if missed := s.missed(revision); missed != nil {
		s.skipped(missed, r)
		return false
	}
	switch owed := s.owed(revision); {
	case slices.EqualFunc(got, owed, sameKey):
		return s.previous(events, r)
	case len(got) < len(owed) && s.compactedTo(revision) && slices.ContainsFunc(owed, func(kv *mvccpb.KeyValue) bool { return kv.Version == 0 }):
		s.fail(outcome.WatchReliable, "delete-at-compaction", "a watch got only part of the revision of a compaction: "+history.KeysText(owed), nil, r)
	case len(got) < len(owed):
		s.fail(outcome.WatchAtomic, "split", "a response holds only part of a revision: "+history.KeysText(owed), s.writerOf(revision), r)
	default:
		s.fail(outcome.WatchReliable, "unasked", "of that revision, the watch is owed "+history.KeysText(owed), s.writerOf(revision), r)
	}
	return false
}

// previous reports whether the events have the previous values that they should. A
// compaction may have taken one.
func (s *watcher) previous(events []*mvccpb.Event, r *history.WatchResponse) bool {
	for _, e := range events {
		var want *mvccpb.KeyValue
		before := e.Kv.ModRevision - 1
		if held := s.model.Range(etcdmodel.Span{Key: e.Kv.Key}, before); len(held) > 0 && s.watch.Request.PrevKv && e.Kv.Version != 1 {
			want = held[0]
		}
		if sameKey(e.PrevKv, want) || e.PrevKv == nil && (r.Unwanted || s.mayBeCompacted(r.Returned, before)) {
			continue
		}
		symptom := Symptom("wrong")
		if e.PrevKv == nil {
			symptom = "missing"
		}
		s.fail(outcome.WatchPrevious, symptom, fmt.Sprintf("the value before %s is %s", history.KeyText(e.Kv), history.KeyText(want)), nil, r)
		return false
	}
	return true
}

// canceled demands a compaction that the watch had not got past.
func (s *watcher) canceled(r *history.WatchResponse) {
	// Without a start, a watch that resumes may do so from the revision at which it was created.
	from := s.next
	if s.watch.Request.StartRevision == 0 && s.lastEvents == nil {
		from = min(from, s.watch.Revision)
	}
	if p := s.lastProgress; p != nil && s.watch.Resumes {
		from = min(from, p.Revision)
	}
	if r.CompactedTo > 0 && (!s.compactedTo(r.CompactedTo) || from >= r.CompactedTo) {
		s.fail(outcome.WatchResumable, "canceled", fmt.Sprintf("a watch that was at revision %d was canceled for a compaction to %d", from, r.CompactedTo),
			callOf(s.lastEvents), r)
	}
}
