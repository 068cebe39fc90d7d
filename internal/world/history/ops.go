package history

import (
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
)

// A Request is a range, a put, a delete or a transaction.
type Request struct {
	Call
	User string // "" for one who may do anything
	Op   *pb.RequestOp
	// Invalid says that the request breaks a rule of the API on purpose.
	Invalid bool
	// Fence, for a write under a lock, is the revision at which its holder asked for the lock.
	Fence int64
	// Answer has the form of the answer to [etcdmodel.AsTxn] of Op.
	Answer *pb.TxnResponse
}

// A Compaction is a request to compact.
type Compaction struct {
	Call
	To int64
}

// A LeaseVerb is a request about a lease.
type LeaseVerb string

// The verbs, as etcdctl spells them.
const (
	Grant      LeaseVerb = "grant"
	Renew      LeaseVerb = "keep-alive"
	Revoke     LeaseVerb = "revoke"
	TimeToLive LeaseVerb = "timetolive"
)

// A LeaseOp is a request about a lease. Its error is [rpctypes.ErrLeaseNotFound] however etcd says so.
type LeaseOp struct {
	Call
	Verb     LeaseVerb
	ID       int64 // zero for a grant that left the choice to etcd, until it is answered
	AskedTTL int64
	AskKeys  bool

	TTL, GrantedTTL int64
	Keys            []string
}

// An AuthOp is a request about users and roles. One client makes them all, one after the other.
type AuthOp struct {
	Call
	Request etcdmodel.AuthRequest
	Answer  etcdmodel.AuthAnswer // a refusal counts as an answer
}

// A Login is an attempt to log in with a password that the user never had.
type Login struct {
	Call
	User string
}

// A Hold is a mutex that was locked, or an election that was won.
type Hold struct {
	Call
	Election    bool
	Prefix, Key string
	// SeenAt is a revision at which no other key under Prefix may be older than Key. At
	// that revision the holder of a mutex has also seen its own key.
	SeenAt int64
}

// A Watch is one watcher, over however many connections. It is answered once etcd has created it.
type Watch struct {
	Call
	User    string
	Request *pb.WatchCreateRequest
	// Resumes says that client/v3 carries the watch from one connection to the next.
	Resumes   bool
	Responses []*WatchResponse
}

// A WatchResponse is events, a notice of progress, or the end of the watch.
type WatchResponse struct {
	Call
	Watch       *Watch
	Events      []*mvccpb.Event
	Canceled    bool
	CompactedTo int64
	// Unwanted says that the client had asked to cancel the watch. Its events may then lack their previous values.
	Unwanted bool
}

// IsProgress reports whether the response says that all up to its revision has been sent.
func (r *WatchResponse) IsProgress() bool { return len(r.Events) == 0 && !r.Canceled }

// A Wait is something that must come to an end once the cluster is healed.
type Wait string

// The waits.
const (
	ForWrite    Wait = "a write"
	ForRead     Wait = "a read"
	ForProgress Wait = "the progress of a watch"
	ForExpiry   Wait = "the expiry of a lease"
)

// A Stall is a wait that a client gave up on, long after the heal.
type Stall struct {
	Call
	For  Wait
	Last *Call // the last attempt, or the watch
}

func (r *Request) addTo(h *History)     { h.Requests = append(h.Requests, r) }
func (c *Compaction) addTo(h *History)  { h.Compactions = append(h.Compactions, c) }
func (l *LeaseOp) addTo(h *History)     { h.LeaseOps = append(h.LeaseOps, l) }
func (a *AuthOp) addTo(h *History)      { h.AuthOps = append(h.AuthOps, a) }
func (l *Login) addTo(h *History)       { h.Logins = append(h.Logins, l) }
func (l *Hold) addTo(h *History)        { h.Holds = append(h.Holds, l) }
func (w *Watch) addTo(h *History)       { h.Watches = append(h.Watches, w) }
func (r *WatchResponse) addTo(*History) { r.Watch.Responses = append(r.Watch.Responses, r) }
func (s *Stall) addTo(h *History)       { h.Stalls = append(h.Stalls, s) }
