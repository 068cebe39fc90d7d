package world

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

	"github.com/etcdsim/etcdsim/internal/world/linearize"
)

const (
	loadClients = 3
	loadKeys    = 3
	loadPause   = 200 * time.Millisecond // on average, between a client's requests
	loadLimit   = 2 * time.Second
)

// A load is the background clients between StartLoad and StopLoad.
type load struct {
	world   *World
	round   int // keeps its keys apart from those of an earlier load
	stop    chan struct{}
	clients sync.WaitGroup
	history linearize.History
}

// StartLoad starts clients that read, write and compare-and-swap a few keys
// under "load/", each time through a member that the seed picks.
func (w *World) StartLoad() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.load != nil {
		return badf("the load is already running; end it with \"load stop\" first")
	}
	w.loads++
	l := &load{world: w, round: w.loads, stop: make(chan struct{})}
	w.load = l
	for client := range loadClients {
		l.clients.Go(func() { l.serve(client) })
	}
	return nil
}

// StopLoad ends the clients, reads each key once more, and asserts that all they
// saw is linearizable. A forced new cluster or a restored snapshot may lose writes
// by design, so the clients move to new keys when they see one.
func (w *World) StopLoad() error {
	w.mu.Lock()
	l := w.load
	w.load = nil
	w.mu.Unlock()
	if l == nil {
		return badf("no load is running; begin one with \"load start\"")
	}
	close(l.stop)
	l.clients.Wait()
	for key := range loadKeys {
		for _, r := range w.approachable() {
			l.request(r, linearize.Op{Kind: linearize.Get, Key: l.key(key)})
		}
	}
	if err := l.check(); err != nil {
		return err
	}
	if l.history.Answered() == 0 {
		return failf("no request of the load was answered, so it has checked nothing")
	}
	return nil
}

func (l *load) check() error {
	if err := l.history.Check(); err != nil {
		return failf("oracle \"linearizable\": %w", err)
	}
	return nil
}

// loadErr judges a load that was never stopped.
func (w *World) loadErr() error {
	w.mu.Lock()
	l := w.load
	w.mu.Unlock()
	if l == nil {
		return nil
	}
	return l.check()
}

func (l *load) key(n int) string {
	return fmt.Sprintf("load/%d.%d/%d", l.round, l.world.judge.currentEra(), n)
}

func (l *load) serve(client int) {
	w := l.world
	dice := rand.New(rand.NewPCG(w.seed, uint64(l.round*loadClients+client)))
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
		case <-w.ctx.Done():
			return
		}
		op := linearize.Op{Kind: linearize.Kind(dice.IntN(linearize.Kinds)), Key: l.key(dice.IntN(loadKeys))}
		if op.Kind != linearize.Get {
			op.Value, op.Expect = string(rune('a'+client))+strconv.Itoa(n), seen[op.Key]
		}
		if runs := w.approachable(); len(runs) > 0 {
			if value, ok := l.request(runs[dice.IntN(len(runs))], op); ok {
				seen[op.Key] = value
			}
		}
	}
}

// request returns the value that the key had afterwards.
func (l *load) request(r *run, op linearize.Op) (value string, ok bool) {
	op.Via = r.service.host.name
	answer := l.history.Call(op, time.Since(l.world.began))
	var found []*mvccpb.KeyValue
	err := r.probe.call(loadLimit, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		found, err = send(ctx, pb.NewKVClient(conn), op)
		return err
	})
	if err != nil {
		return "", false
	}
	if len(found) > 0 && found[0] != nil {
		value = string(found[0].Value)
	}
	answer(value, time.Since(l.world.began))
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
