package guarantee_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/guarantee"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// A run is a made-up load. Each test tells its story twice: as a correct etcd would have
// it go, and with one thing spoiled.
type run struct {
	spoiled bool
	history *history.History
	member  *etcdmodel.Model // gives the answers
	log     *etcdmodel.Model // judges them
	now     time.Duration
	term    uint64
	user    string
}

func newRun(spoiled bool) *run {
	r := &run{spoiled: spoiled, member: etcdmodel.New(), log: etcdmodel.New(), term: 2}
	r.history = history.New(func() time.Duration { return r.now })
	return r
}

// either returns what is right, or in the spoiled run what is wrong.
func either[T any](r *run, right, wrong T) T {
	if r.spoiled {
		return wrong
	}
	return right
}

func (r *run) spoil(f func()) {
	if r.spoiled {
		f()
	}
}

type proof = []*history.Call

// A story returns the calls that must prove its breach.
type story struct {
	guarantee outcome.Kind
	symptom   guarantee.Symptom
	problem   string // part of it
	tell      func(r *run) proof
}

func hostOf(member uint64) string { return fmt.Sprint("n", member) }

func (r *run) check() []guarantee.Breach { return guarantee.Check(r.history, r.log) }

func (r *run) mustPass(t *testing.T) {
	t.Helper()
	for _, b := range r.check() {
		t.Errorf("a correct run has the breach %s: %v", b.Symptom, b.Err(hostOf))
	}
}

func prove(t *testing.T, stories []story) {
	for _, s := range stories {
		t.Run(fmt.Sprint(s.guarantee, "/", s.symptom), func(t *testing.T) {
			correct := newRun(false)
			s.tell(correct)
			correct.mustPass(t)

			spoiled := newRun(true)
			want := guarantee.Breach{Guarantee: s.guarantee, Symptom: s.symptom, Problem: s.problem, Proof: s.tell(spoiled)}
			breaches := spoiled.check()
			if len(breaches) != 1 {
				t.Errorf("got %d breaches, want one", len(breaches))
			}
			for _, got := range breaches {
				if got.Guarantee != want.Guarantee || got.Symptom != want.Symptom ||
					!strings.Contains(got.Problem, want.Problem) || !slices.Equal(got.Proof, want.Proof) {
					t.Errorf("got %s: %v\nwant %s: %v", got.Symptom, got.Err(hostOf), want.Symptom, want.Err(hostOf))
				}
			}
		})
	}
}

// record notes a call that takes a millisecond, and whose header has that revision.
func (r *run) record(op history.Op, revision int64, err error) {
	r.history.Begin("app", op)
	r.now += time.Millisecond
	r.history.End(op, &pb.ResponseHeader{Revision: revision, MemberId: 1, RaftTerm: r.term}, err)
}

// apply lets the member apply an entry, which the log may lack.
func (r *run) apply(entry *pb.InternalRaftRequest, logged bool) {
	r.member.Apply(entry, r.term)
	if logged {
		r.log.Apply(entry, r.term)
	}
}

func (r *run) entry(op *pb.RequestOp) *pb.InternalRaftRequest {
	return &pb.InternalRaftRequest{Header: r.header(), Txn: etcdmodel.AsTxn(op)}
}

func (r *run) header() *pb.RequestHeader {
	const newest = 1 << 20
	if r.user == "" {
		return &pb.RequestHeader{Username: "root", AuthRevision: newest}
	}
	return &pb.RequestHeader{Username: r.user, AuthRevision: newest}
}

// answer records the member's answer on top of a revision, and applies nothing.
func (r *run) answer(op *pb.RequestOp, base int64) *history.Request {
	result, err := r.member.Txn(etcdmodel.AsTxn(op), base)
	request := &history.Request{Op: op, User: r.user, Answer: result.Response}
	r.record(request, base+int64(min(len(result.Changes), 1)), err)
	return request
}

// send records a request that the member answers and applies.
func (r *run) send(op *pb.RequestOp, logged bool) *history.Request {
	request := r.answer(op, r.member.Revision())
	r.apply(r.entry(op), logged)
	return request
}

func (r *run) do(op *pb.RequestOp) *history.Request { return r.send(op, true) }

// refuse records a request that fails.
func (r *run) refuse(op *pb.RequestOp, err error) *history.Request {
	request := &history.Request{Op: op, User: r.user}
	r.record(request, 0, err)
	return request
}

func (r *run) compact(to int64) *history.Compaction {
	r.apply(&pb.InternalRaftRequest{Compaction: &pb.CompactionRequest{Revision: to}}, true)
	return r.askToCompact(to, nil)
}

func (r *run) askToCompact(to int64, err error) *history.Compaction {
	call := &history.Compaction{To: to}
	r.record(call, r.member.Revision(), err)
	return call
}

// fill makes the revisions 2 to 4, which put a, b and c, and returns the last.
func (r *run) fill() *history.Request {
	r.do(put("a", "3"))
	r.do(put("b", "2"))
	return r.do(put("c", "1"))
}

func put(key, value string) *pb.RequestOp {
	return etcdmodel.PutOp(&pb.PutRequest{Key: []byte(key), Value: []byte(value)})
}

func del(key string) *pb.RequestOp {
	return etcdmodel.DeleteOp(&pb.DeleteRangeRequest{Key: []byte(key)})
}

func get(key string) *pb.RequestOp { return getAt(key, 0) }

func getAt(key string, revision int64) *pb.RequestOp {
	return etcdmodel.RangeOp(&pb.RangeRequest{Key: []byte(key), Revision: revision})
}

// list asks for all keys, with the options of r.
func list(r *pb.RangeRequest) *pb.RequestOp {
	r.Key, r.RangeEnd = []byte("a"), []byte("z")
	return etcdmodel.RangeOp(r)
}

func txn(ops ...*pb.RequestOp) *pb.RequestOp { return etcdmodel.TxnOp(&pb.TxnRequest{Success: ops}) }

func ifMissing(key string, ops ...*pb.RequestOp) *pb.RequestOp {
	return etcdmodel.TxnOp(&pb.TxnRequest{Compare: []*pb.Compare{{Key: []byte(key)}}, Success: ops})
}

func rangeOf(r *history.Request) *pb.RangeResponse { return r.Answer.Responses[0].GetResponseRange() }
