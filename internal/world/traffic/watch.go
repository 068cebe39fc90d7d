package traffic

import (
	"cmp"
	"context"
	"slices"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/etcdsim/etcdsim/internal/world/history"
)

// progressPause is how often a watcher that waits to catch up asks for progress.
const progressPause = 300 * time.Millisecond

// watchKeys is an actor of the kind watch: one watch of client/v3 after the other. The
// actors of one client share a stream.
func (a *actor) watchKeys() {
	d := a.drawer()
	for a.sleep(a.around(100 * time.Millisecond)) {
		a.watch(d.watchRequest(), oneOf(a.dice, a.around(100*time.Millisecond), a.around(time.Second), a.around(time.Second), a.around(20*time.Second)))
	}
	// What each member has kept of the past is checked once more, when all is quiet.
	<-a.settled
	if a.final > 0 {
		r := d.watchRequest()
		r.StartRevision = max(1, a.final-a.Int64N(oneOf[int64](a.dice, 5, 30, 300)))
		a.watch(r, 0)
	}
}

// audit is an actor of the kind watch that reads all the history that is left, again and again.
// What a member has lost of its past shows to no one else, and the next compaction covers it up.
func (a *actor) audit() {
	const (
		longest  = 150                    // revisions
		lifetime = 150 * time.Millisecond // etcd serves watches of the past every 100 ms
	)
	whole := func(lifetime time.Duration) {
		h := a.epoch.history
		if from := h.Compacted(); from > 0 && h.Newest()-from <= longest {
			a.watch(&pb.WatchCreateRequest{Key: []byte{0}, RangeEnd: []byte{0}, StartRevision: from}, lifetime)
		}
	}
	for a.sleep(a.around(200 * time.Millisecond)) {
		whole(lifetime)
	}
	<-a.settled
	if a.final > 0 {
		whole(0)
	}
}

func (d *drawer) watchRequest() *pb.WatchCreateRequest {
	r := &pb.WatchCreateRequest{PrevKv: d.chance(0.4), ProgressNotify: d.chance(d.mix.progress), Fragment: d.chance(0.1)}
	r.Key, r.RangeEnd = d.span(0.6)
	if d.chance(0.1) && d.user == "" {
		r.Key, r.RangeEnd = []byte{0}, []byte{0}
	}
	for _, filter := range []pb.WatchCreateRequest_FilterType{pb.WatchCreateRequest_NOPUT, pb.WatchCreateRequest_NODELETE} {
		if d.chance(0.1) {
			r.Filters = append(r.Filters, filter)
		}
	}
	switch newest := d.epoch.history.Newest(); d.IntN(8) {
	case 0, 1:
	case 2:
		r.StartRevision = newest + 1 + d.Int64N(oneOf[int64](d.dice, 1, 10, 100, 10_000))
	case 3:
		// The oldest revision that is left is a boundary of its own.
		r.StartRevision = max(1, d.epoch.history.Compacted()+oneOf[int64](d.dice, 0, 0, 1, -1))
	default:
		r.StartRevision = d.pastRevision()
	}
	return r
}

func watchOptions(r *pb.WatchCreateRequest) options {
	opts := append(spanOptions(r.Key, r.RangeEnd), clientv3.WithRev(r.StartRevision), clientv3.WithCreatedNotify())
	opts.add(clientv3.WithPrevKV(), r.PrevKv)
	opts.add(clientv3.WithProgressNotify(), r.ProgressNotify)
	opts.add(clientv3.WithFragment(), r.Fragment)
	opts.add(clientv3.WithFilterPut(), slices.Contains(r.Filters, pb.WatchCreateRequest_NOPUT))
	opts.add(clientv3.WithFilterDelete(), slices.Contains(r.Filters, pb.WatchCreateRequest_NODELETE))
	return opts
}

// A watching is one open watch of client/v3.
type watching struct {
	*actor
	record    *history.Watch
	ctx       context.Context
	responses clientv3.WatchChan
	reached   int64 // the revision up to which it has all
}

// watch follows one watch for its lifetime. If the load stops meanwhile, it waits until the
// watch has caught up. It returns the revision that the watch reached, and whether it stayed open.
func (a *actor) watch(r *pb.WatchCreateRequest, lifetime time.Duration) (reached int64, open bool) {
	ctx, cancel := context.WithCancel(a.epoch.ctx)
	defer cancel()
	if a.chance(0.1) {
		ctx = clientv3.WithRequireLeader(ctx) // which also gives it another stream
	}
	w := &watching{actor: a, ctx: ctx, record: &history.Watch{User: a.user, Request: r, Resumes: true}}
	if !w.create(cancel) {
		return 0, false
	}
	end := time.NewTimer(lifetime)
	defer end.Stop()
	open = w.follow(end.C, a.stop, a.chance(a.mix.progress))
	// While a stream has a watch on a revision that has not come, etcd tells none of its watches of progress.
	if !open || a.user != "" || !a.owed() || r.StartRevision > a.epoch.history.Newest() {
		return w.reached, open
	}
	if w.follow(nil, a.settled, false) {
		w.catchUp()
	}
	return w.reached, false
}

// create returns once etcd has the watch, or it is too late for that.
func (w *watching) create(cancel context.CancelFunc) bool {
	h := w.epoch.history
	h.Begin(w.host.Name, w.record)
	late := time.AfterFunc(5*time.Second, cancel)
	w.responses = w.etcd.Watch(w.ctx, string(w.record.Request.Key), watchOptions(w.record.Request)...)
	created, open := <-w.responses
	err := created.Err()
	if !late.Stop() || !open || !created.Created {
		err = cmp.Or(err, context.Canceled)
	}
	h.End(w.record, headerOf(&created), err)
	return err == nil
}

func headerOf(r *clientv3.WatchResponse) *pb.ResponseHeader {
	return &pb.ResponseHeader{Revision: r.Header.GetRevision(), MemberId: r.Header.GetMemberId(), RaftTerm: r.Header.GetRaftTerm()}
}

// follow records responses until a time or a signal, and reports whether the watch is still open.
func (w *watching) follow(end <-chan time.Time, signal <-chan struct{}, asks bool) bool {
	var ask <-chan time.Time
	for {
		if asks && ask == nil {
			ask = time.After(w.scaled(100*time.Microsecond, 2*time.Second))
		}
		select {
		case r, open := <-w.responses:
			if !open || !w.note(&r) {
				return false
			}
		case <-ask:
			ask = nil
			w.askProgress()
		case <-end:
			return true
		case <-signal:
			return true
		}
	}
}

func (w *watching) askProgress() {
	// The client finds the stream by the context's metadata, and would wait for a connection for ever.
	ctx, cancel := context.WithTimeout(w.ctx, progressPause)
	defer cancel()
	_ = w.etcd.RequestProgress(ctx) // what counts is whether a notice comes
}

// note records a response, and reports whether more can follow.
func (w *watching) note(r *clientv3.WatchResponse) bool {
	seen := &history.WatchResponse{Watch: w.record, Canceled: r.Err() != nil, CompactedTo: r.CompactRevision}
	for _, e := range r.Events {
		seen.Events = append(seen.Events, (*mvccpb.Event)(e)) //nolint:unconvert // before 3.7 the two types differ
	}
	w.reached = max(w.reached, w.noteResponse(seen, headerOf(r)))
	return !seen.Canceled
}

// noteResponse records a response, and returns the revision that it takes its watch to.
func (p *process) noteResponse(r *history.WatchResponse, header *pb.ResponseHeader) int64 {
	p.epoch.history.Begin(p.host.Name, r)
	p.epoch.history.End(r, header, nil)
	switch {
	case r.IsProgress():
		return r.Revision
	case r.Canceled:
		return 0
	}
	return r.Events[len(r.Events)-1].Kv.ModRevision
}

func (w *watching) catchUp() {
	for deadline := time.Now().Add(patience); w.reached < w.final; {
		if time.Now().After(deadline) {
			w.giveUp(history.ForProgress, &w.record.Call)
			return
		}
		w.askProgress()
		if !w.follow(time.After(progressPause), nil, false) {
			return
		}
	}
}
