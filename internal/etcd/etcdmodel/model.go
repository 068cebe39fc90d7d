package etcdmodel

import (
	"errors"
	"slices"

	"github.com/golang/protobuf/proto" //nolint:staticcheck // only this one takes the messages of every release
	"go.etcd.io/etcd/api/v3/authpb"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdwal"
)

// A Model is all that a log has done.
type Model struct {
	*Store
	Compactions []Compaction // those that took effect, in order
	Leases      map[int64]*Lease
	AuthSteps   []AuthStep // the first holds the state before any request
	// Puts are the fates of the puts in the log, by their values.
	Puts map[string][]Fate

	alarms []alarm
}

// A Compaction is one that took effect.
type Compaction struct {
	To int64
	At int64 // the store's revision then
}

// A Lease is the last life of one ID.
type Lease struct {
	TTL       int64
	GrantedAt int64 // the store's revision then
	Grants    int   // how often the ID was granted
	Revoked   bool
	// RevokedAt is the revision that deleted its keys, or else the store's revision then.
	RevokedAt int64
	HadKeys   bool
	RevokedIn uint64 // the raft term
}

// A Fate is what became of a request in the log.
type Fate struct {
	Revision int64 // that it made; zero if it made none
	Refusal  error // one of etcd's errors, if it was refused
}

type alarm struct {
	member uint64
	kind   pb.AlarmType
}

// New returns the model of an empty log.
func New() *Model {
	return &Model{Store: NewStore(), Leases: map[int64]*Lease{}, Puts: map[string][]Fate{}, AuthSteps: []AuthStep{{After: newAuth()}}}
}

// Replay returns the model of a whole log.
func Replay(log []etcdwal.Entry) *Model {
	m := New()
	for _, e := range log {
		// What does not decode is a request to the old v2 store, which 3.5 uses for the members' names.
		var r pb.InternalRaftRequest
		if len(e.Request) > 0 && proto.Unmarshal(e.Request, &r) == nil {
			m.Apply(&r, e.Term)
		}
	}
	return m
}

// Apply applies the next request of the log.
func (m *Model) Apply(r *pb.InternalRaftRequest, term uint64) {
	switch {
	case r.Put != nil:
		m.write(callerOf(r), PutOp(r.Put))
	case r.DeleteRange != nil:
		m.write(callerOf(r), DeleteOp(r.DeleteRange))
	case r.Txn != nil:
		m.write(callerOf(r), TxnOp(r.Txn))
	case r.Alarm != nil:
		m.alarm(r.Alarm)
	case m.alarmed(pb.AlarmType_CORRUPT) && (r.Compaction != nil || r.LeaseGrant != nil || r.LeaseRevoke != nil):
	case r.Compaction != nil:
		if to := r.Compaction.Revision; to > m.compactedTo() && to <= m.Revision() {
			m.Compactions = append(m.Compactions, Compaction{To: to, At: m.Revision()})
		}
	case r.LeaseGrant != nil:
		m.grant(r.LeaseGrant)
	case r.LeaseRevoke != nil:
		m.revoke(callerOf(r), r.LeaseRevoke.ID, term)
	default:
		m.applyAuth(r)
	}
}

func (m *Model) auth() *Auth { return m.AuthSteps[len(m.AuthSteps)-1].After }

func (m *Model) compactedTo() int64 {
	if len(m.Compactions) == 0 {
		return -1
	}
	return m.Compactions[len(m.Compactions)-1].To
}

func (m *Model) write(by caller, op *pb.RequestOp) {
	result, refusal := m.attempt(by, op)
	if refusal == nil {
		m.commit(result.Changes)
	}
	for _, part := range Parts(op) {
		if value := part.GetRequestPut().GetValue(); len(value) > 0 {
			fate := Fate{Refusal: refusal}
			if refusal == nil && slices.Contains(result.Done, part) {
				fate.Revision = m.Revision()
			}
			m.Puts[string(value)] = append(m.Puts[string(value)], fate)
		}
	}
}

// ErrOldAuthRevision refuses a write that was checked before a change to auth. The API of 3.5.0 has no such error.
var ErrOldAuthRevision = errors.New("etcdserver: revision of auth store is old")

// attempt returns what a write would do, or why it is refused.
func (m *Model) attempt(by caller, op *pb.RequestOp) (Result, error) {
	puts := slices.ContainsFunc(Parts(op), func(part *pb.RequestOp) bool { return part.GetRequestPut() != nil })
	switch auth := m.auth(); {
	case m.alarmed(pb.AlarmType_CORRUPT):
		return Result{}, rpctypes.ErrCorrupt
	case m.alarmed(pb.AlarmType_NOSPACE) && puts:
		return Result{}, rpctypes.ErrNoSpace
	case auth.isStale(by) && len(needs(op)) > 0:
		return Result{}, ErrOldAuthRevision
	case !auth.Allows(by.user, op):
		return Result{}, rpctypes.ErrPermissionDenied
	}
	for _, part := range Parts(op) {
		if lease := part.GetRequestPut().GetLease(); lease != 0 && !m.mayUseLease(by, lease) {
			return Result{}, rpctypes.ErrPermissionDenied
		}
	}
	result, err := m.Txn(AsTxn(op), m.Revision())
	for _, done := range result.Done {
		if lease := done.GetRequestPut().GetLease(); lease != 0 && !m.exists(lease) {
			return Result{}, rpctypes.ErrLeaseNotFound
		}
		// Inside a transaction etcd takes a negative revision for a compacted one.
		if revision := done.GetRequestRange().GetRevision(); revision != 0 && revision < m.compactedTo() {
			return Result{}, rpctypes.ErrCompacted
		}
	}
	return result, err
}

func (m *Model) exists(id int64) bool { return m.Leases[id] != nil && !m.Leases[id].Revoked }

// mayUseLease reports whether the user may write every key of a lease.
func (m *Model) mayUseLease(by caller, id int64) bool {
	auth, user := m.auth(), by.user
	return auth.isAdmin(user) || !slices.ContainsFunc(m.Attached(id, m.Revision()), func(kv *mvccpb.KeyValue) bool {
		return auth.isStale(by) || !auth.permits(user, need{Span{Key: kv.Key}, authpb.WRITE})
	})
}

// MaxLeaseTTL is the longest life, in seconds, that etcd grants.
const MaxLeaseTTL = 9_000_000_000

func (m *Model) grant(r *pb.LeaseGrantRequest) {
	if r.ID == 0 || r.TTL > MaxLeaseTTL || m.exists(r.ID) || m.alarmed(pb.AlarmType_NOSPACE) {
		return
	}
	lease := &Lease{TTL: r.TTL, GrantedAt: m.Revision(), Grants: 1}
	if earlier := m.Leases[r.ID]; earlier != nil {
		lease.Grants += earlier.Grants
	}
	m.Leases[r.ID] = lease
}

func (m *Model) revoke(by caller, id int64, term uint64) {
	if !m.exists(id) || !m.mayUseLease(by, id) {
		return
	}
	keys := m.Attached(id, m.Revision())
	m.commit(deletions(keys, m.Revision()+1))
	lease := m.Leases[id]
	lease.Revoked, lease.RevokedAt, lease.RevokedIn, lease.HadKeys = true, m.Revision(), term, len(keys) > 0
}

func (m *Model) alarm(r *pb.AlarmRequest) {
	named := alarm{r.MemberID, r.Alarm}
	switch r.Action {
	case pb.AlarmRequest_ACTIVATE:
		m.alarms = append(m.alarms, named)
	case pb.AlarmRequest_DEACTIVATE:
		m.alarms = slices.DeleteFunc(m.alarms, func(a alarm) bool { return a == named })
	case pb.AlarmRequest_GET:
	}
}

func (m *Model) alarmed(kind pb.AlarmType) bool {
	return slices.ContainsFunc(m.alarms, func(a alarm) bool { return a.kind == kind })
}
