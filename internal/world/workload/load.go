// Package workload is the clients behind "load": they send requests that the seed picks,
// and record each with its answer in a history. They judge nothing, and know nothing of
// the oracles that will read that history.
package workload

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/grpc"

	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/linearize"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

const (
	loadClients = 3
	loadKeys    = 3
	loadPause   = 200 * time.Millisecond // on average, between a client's requests
	loadLimit   = 2 * time.Second
)

// A Workload starts and stops loads, one at a time. It is safe for concurrent use.
type Workload struct {
	sv     *supervise.Supervisor
	ledger *ledger.Ledger
	seed   uint64

	mu      sync.Mutex
	running *load
	rounds  int
}

// New returns a workload that has not started.
func New(sv *supervise.Supervisor, l *ledger.Ledger, seed uint64) *Workload {
	return &Workload{sv: sv, ledger: l, seed: seed}
}

// A load is the background clients between Start and Stop.
type load struct {
	*Workload
	round   int // keeps its keys apart from those of an earlier load
	began   time.Duration
	stop    chan struct{}
	clients sync.WaitGroup
	history linearize.History
}

// Start starts clients that read, write and compare-and-swap a few keys, each time
// through a member that the seed picks. They move to new keys in each epoch.
func (w *Workload) Start() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running != nil {
		return outcome.Badf("the load is already running; end it with \"load stop\" first")
	}
	w.rounds++
	l := &load{Workload: w, round: w.rounds, began: w.sv.Elapsed(), stop: make(chan struct{})}
	w.running = l
	for client := range loadClients {
		l.clients.Go(func() { l.serve(client) })
	}
	return nil
}

// Stop ends the clients, reads each key once more from each member, and returns all that was seen.
// It fails if the clients got no answer.
func (w *Workload) Stop() (*linearize.History, error) {
	w.mu.Lock()
	l := w.running
	w.running = nil
	w.mu.Unlock()
	if l == nil {
		return nil, outcome.Badf("no load is running; begin one with \"load start\"")
	}
	close(l.stop)
	l.clients.Wait()
	if err := l.checkAnswered(); err != nil {
		return nil, err
	}
	for key := range loadKeys {
		for _, r := range w.sv.StayingMembers() {
			l.request(r, linearize.Op{Kind: linearize.Get, Key: l.key(key)})
		}
	}
	return &l.history, nil
}

// checkAnswered fails if the clients got no answer, or none until the very end: a member that
// comes back just before the load stops answers a request or two, which check nothing.
func (l *load) checkAnswered() error {
	const lastMoment = time.Second
	first, answered := l.history.FirstAnswer()
	if answered && (l.sv.Elapsed()-first >= lastMoment || first-l.began < loadLimit) {
		return nil
	}
	when := "while it ran"
	if answered {
		when = "before its last second"
	}
	return outcome.Unseen(outcome.Failf("no request of the load was answered %s, so it has checked nothing; "+
		"it needs a member with a quorum, and \"login\" once auth is on", when))
}

// Running returns the history of a load that has not been stopped, or nil.
func (w *Workload) Running() *linearize.History {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running == nil {
		return nil
	}
	return &w.running.history
}

func (l *load) key(n int) string {
	return fmt.Sprintf("load/%d.%d/%d", l.round, l.ledger.Epoch(), n)
}

func (l *load) serve(client int) {
	dice := rand.New(rand.NewPCG(l.seed, uint64(l.round*loadClients+client)))
	seen := map[string]string{}
	for n := 0; ; n++ {
		// Bursts put requests in flight at once.
		pause := time.Duration(dice.ExpFloat64() * float64(2*loadPause))
		if dice.IntN(2) == 0 {
			pause /= 200
		}
		timer := time.NewTimer(pause)
		select {
		case <-timer.C:
		case <-l.stop:
			return
		case <-l.sv.Context().Done():
			return
		}
		op := linearize.Op{Kind: linearize.Kind(dice.IntN(linearize.Kinds)), Key: l.key(dice.IntN(loadKeys))}
		if op.Kind != linearize.Get {
			op.Value, op.Expect = string(rune('a'+client))+strconv.Itoa(n), seen[op.Key]
		}
		if runs := l.sv.StayingMembers(); len(runs) > 0 {
			if value, ok := l.request(runs[dice.IntN(len(runs))], op); ok {
				seen[op.Key] = value
			}
		}
	}
}

// request returns the value that the key had afterwards.
func (l *load) request(r *supervise.Run, op linearize.Op) (value string, ok bool) {
	op.Via = r.Host.Name
	answer := l.history.Call(op, l.sv.Elapsed())
	var found []*mvccpb.KeyValue
	err := r.Probe.Call(loadLimit, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		found, err = send(ctx, pb.NewKVClient(conn), op)
		return err
	})
	if err != nil {
		return "", false
	}
	if len(found) > 0 && found[0] != nil {
		value = string(found[0].Value)
	}
	answer(value, l.sv.Elapsed())
	return op.After(value), true
}

// send returns what the key held before the request.
func send(ctx context.Context, kv pb.KVClient, op linearize.Op) ([]*mvccpb.KeyValue, error) {
	get, put := &pb.RangeRequest{Key: []byte(op.Key)}, &pb.PutRequest{Key: []byte(op.Key), Value: []byte(op.Value), PrevKv: true}
	switch op.Kind {
	case linearize.Get:
		resp, err := kv.Range(ctx, get)
		return resp.GetKvs(), err
	case linearize.Put:
		resp, err := kv.Put(ctx, put)
		return []*mvccpb.KeyValue{resp.GetPrevKv()}, err
	}
	equal := &pb.Compare{Key: get.Key, Target: pb.Compare_VALUE, TargetUnion: &pb.Compare_Value{Value: []byte(op.Expect)}}
	if op.Expect == "" {
		equal.Target, equal.TargetUnion = pb.Compare_VERSION, &pb.Compare_Version{}
	}
	read := &pb.RequestOp{Request: &pb.RequestOp_RequestRange{RequestRange: get}}
	resp, err := kv.Txn(ctx, &pb.TxnRequest{
		Compare: []*pb.Compare{equal},
		Success: []*pb.RequestOp{read, {Request: &pb.RequestOp_RequestPut{RequestPut: put}}},
		Failure: []*pb.RequestOp{read},
	})
	if err != nil || len(resp.Responses) == 0 {
		return nil, err
	}
	return resp.Responses[0].GetResponseRange().GetKvs(), nil
}
