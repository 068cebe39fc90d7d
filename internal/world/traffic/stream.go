package traffic

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"github.com/etcdsim/etcdsim/internal/world/history"
)

// A stream is many watches on a bare gRPC stream. client/v3 reads and queues whatever comes,
// so only here can a watcher that lags hold its member up.
type stream struct {
	*actor
	pb.Watch_WatchClient

	mu       sync.Mutex
	creating []*history.Watch // in the order in which etcd will answer
	ids      []int64          // of the watches that were created, and that nobody has canceled
	dropped  []int64
	watches  map[int64]*history.Watch
	resumeAt time.Time // the reader sleeps until then
}

// watchOnStream is an actor of the kind watch: one such stream after the other.
func (a *actor) watchOnStream() {
	for a.sleep(a.around(500 * time.Millisecond)) {
		ctx, cancel := context.WithCancel(a.epoch.ctx)
		late := time.AfterFunc(5*time.Second, cancel)
		client, err := pb.NewWatchClient(a.etcd.ActiveConnection()).Watch(ctx)
		if late.Stop() && err == nil {
			s := &stream{actor: a, Watch_WatchClient: client, watches: map[int64]*history.Watch{}}
			go func() {
				defer cancel()
				s.read()
			}()
			s.steer(ctx)
		}
		cancel()
	}
}

// steer creates and cancels watches, asks for progress, and lets the reader lag.
func (s *stream) steer(ctx context.Context) {
	d := s.drawer()
	many := oneOf(s.dice, 2, 5)
	if s.mix.laggards {
		many = oneOf(s.dice, 5, 15, 30)
	}
	for range many {
		s.create(d.watchRequest())
	}
	for end := time.Now().Add(s.around(8 * time.Second)); time.Now().Before(end) && ctx.Err() == nil; {
		// A silent load keeps no stream, whose notices of progress would go on.
		pause := s.around(200 * time.Millisecond)
		if s.isSilentAt(s.sv.Elapsed()+pause) || !s.sleep(pause) {
			return
		}
		// An error of Send shows in Recv too.
		switch s.IntN(4) {
		case 0:
			s.create(d.watchRequest())
		case 1:
			if id, found := s.takeID(); found {
				_ = s.Send(&pb.WatchRequest{RequestUnion: &pb.WatchRequest_CancelRequest{CancelRequest: &pb.WatchCancelRequest{WatchId: id}}})
			}
		case 2:
			if s.chance(s.mix.progress) {
				_ = s.Send(&pb.WatchRequest{RequestUnion: &pb.WatchRequest_ProgressRequest{ProgressRequest: &pb.WatchProgressRequest{}}})
			}
		default:
			if s.mix.laggards && s.chance(0.5) {
				end = latest(end, s.lag().Add(time.Second))
			}
		}
	}
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// lag stops the reader for a while, unless it is catching up, and returns when it will go on.
func (s *stream) lag() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.resumeAt) > 500*time.Millisecond {
		s.resumeAt = time.Now().Add(s.scaled(500*time.Millisecond, 6*time.Second))
	}
	return s.resumeAt
}

func (s *stream) create(r *pb.WatchCreateRequest) {
	r.Fragment = false // that would be for client/v3 to put together
	w := &history.Watch{Request: r}
	s.epoch.history.Begin(s.host.Name, w)
	s.mu.Lock()
	s.creating = append(s.creating, w)
	s.mu.Unlock()
	_ = s.Send(&pb.WatchRequest{RequestUnion: &pb.WatchRequest_CreateRequest{CreateRequest: r}}) // an error shows in Recv too
}

func (s *stream) takeID() (id int64, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.ids) == 0 {
		return 0, false
	}
	at := s.IntN(len(s.ids))
	id = s.ids[at]
	s.ids = slices.Delete(s.ids, at, at+1)
	s.dropped = append(s.dropped, id)
	return id, true
}

func (s *stream) read() {
	for {
		s.mu.Lock()
		wait := time.Until(s.resumeAt)
		s.mu.Unlock()
		time.Sleep(wait)
		r, err := s.Recv()
		if err != nil {
			return
		}
		s.note(r)
	}
}

func (s *stream) note(r *pb.WatchResponse) {
	const everyWatch = -1
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := []int64{r.WatchId}
	switch {
	case r.Created && len(s.creating) > 0:
		w := s.creating[0]
		s.creating = s.creating[1:]
		if r.Canceled {
			s.epoch.history.End(w, nil, errors.New(r.CancelReason))
			return
		}
		s.epoch.history.End(w, r.Header, nil)
		s.watches[r.WatchId], s.ids = w, append(s.ids, r.WatchId)
		return
	case r.WatchId == everyWatch:
		ids = s.ids
	}
	for _, id := range ids {
		if w := s.watches[id]; w != nil {
			s.noteResponse(&history.WatchResponse{
				Watch: w, Events: r.Events, Canceled: r.Canceled, CompactedTo: r.CompactRevision, Unwanted: slices.Contains(s.dropped, id),
			}, r.Header)
		}
	}
	if r.Canceled {
		s.ids = slices.DeleteFunc(s.ids, func(id int64) bool { return id == r.WatchId })
	}
}
