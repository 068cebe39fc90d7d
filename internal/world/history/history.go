// Package history holds what the clients of a load sent and saw, as typed values in one
// order of real time. Clients write it and oracles read it. It knows neither of them, and
// it judges nothing.
package history

import (
	"fmt"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
)

// A Moment is when something happened. Its order tells apart two at the same time.
type Moment struct {
	Order int64 // zero for never
	At    time.Duration
}

// Before reports whether both happened, and m first.
func (m Moment) Before(other Moment) bool { return m.Order != 0 && m.Order < other.Order }

// A Call is what all requests, and all responses of a watch, have in common.
type Call struct {
	Client string // its host
	Called Moment
	// Floor is the answer with the highest revision that any client had when this was called.
	Floor *Call

	Returned Moment
	Err      error // as client/v3 gives it
	// These are from the answer's header.
	Revision     int64
	Member, Term uint64
	// NewestTerm is the highest term of any answer up to this one.
	NewestTerm uint64

	what fmt.Stringer
}

// Answered reports whether the call returned without an error.
func (c *Call) Answered() bool { return c.Returned.Order != 0 && c.Err == nil }

// FloorRevision returns a revision that the store had reached before the call.
func (c *Call) FloorRevision() int64 {
	if c.Floor == nil {
		return 0
	}
	return c.Floor.Revision
}

func (c *Call) call() *Call { return c }

// A History is one epoch of a load. It is safe for concurrent use through its methods,
// and its fields may be read once the clients are gone, or inside View.
type History struct {
	Requests    []*Request
	Compactions []*Compaction
	LeaseOps    []*LeaseOp
	AuthOps     []*AuthOp
	Logins      []*Login
	Holds       []*Hold
	Watches     []*Watch
	Stalls      []*Stall
	// Answers are the calls that returned without an error, in that order.
	Answers []*Call

	now       func() time.Duration
	mu        sync.Mutex
	order     int64
	newest    *Call
	term      uint64
	compacted int64
	stopped   Moment
}

// New returns an empty history that reads the time from now.
func New(now func() time.Duration) *History { return &History{now: now} }

// View calls f while nothing is recorded.
func (h *History) View(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
}

// Newest returns the highest revision of any answer so far.
func (h *History) Newest() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.newest == nil {
		return 1
	}
	return h.newest.Revision
}

// Compacted returns the highest revision to which a compaction was acknowledged, or zero.
func (h *History) Compacted() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.compacted
}

// An Op is one of this package's types of request.
type Op interface {
	fmt.Stringer
	call() *Call
	addTo(*History)
}

// Begin records that a client is about to send a request. Until End, the request may
// take effect at any later time, or never; and so it may after an End with most errors.
func (h *History) Begin(client string, op Op) {
	h.mu.Lock()
	defer h.mu.Unlock()
	*op.call() = Call{Client: client, Called: h.tick(), Floor: h.newest, what: op}
	op.addTo(h)
}

// End records the answer, of which op holds the rest by now. header may be nil.
func (h *History) End(op Op, header *pb.ResponseHeader, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := op.call()
	c.Returned, c.Err = h.tick(), err
	if err != nil {
		return
	}
	h.term = max(h.term, header.GetRaftTerm())
	c.Revision, c.Member, c.Term, c.NewestTerm = header.GetRevision(), header.GetMemberId(), header.GetRaftTerm(), h.term
	if compaction, ok := op.(*Compaction); ok {
		h.compacted = max(h.compacted, compaction.To)
	}
	h.Answers = append(h.Answers, c)
	if h.newest == nil || c.Revision > h.newest.Revision {
		h.newest = c
	}
}

func (h *History) tick() Moment {
	h.order++
	return Moment{h.order, h.now()}
}
