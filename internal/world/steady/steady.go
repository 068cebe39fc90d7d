// Package steady is the writer behind "writes": it offers every member a new key at a fixed
// pace, whatever became of the last, and measures for how long none was taken and how many
// were lost. It reaches members through their probes, and knows nothing of faults or oracles.
package steady

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

// Prefix begins every key.
const Prefix = "etcdsim-writes/"

// pace is the time between two writes to one member, and so the precision of an outage.
const pace = 500 * time.Millisecond

// A Writer runs one series of writes at a time. It is safe for concurrent use.
type Writer struct {
	sv *supervise.Supervisor

	mu      sync.Mutex
	running *series
	keys    int // used by all series
}

// New returns a writer that has not started.
func New(sv *supervise.Supervisor) *Writer { return &Writer{sv: sv} }

// A series is the writes between Start and Stop.
type series struct {
	*Writer
	ctx    context.Context
	cancel func()
	writes sync.WaitGroup

	// Guarded by Writer.mu.
	gaps         gaps
	acknowledged []string
}

// Start begins to write, and returns at once.
func (w *Writer) Start() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running != nil {
		return outcome.Badf("the writes are already running; end them with \"writes stop\" first")
	}
	s := &series{Writer: w}
	s.ctx, s.cancel = context.WithCancel(w.sv.Context())
	w.running = s
	s.writes.Go(s.keepPace)
	return nil
}

// IsRunning reports whether Stop has something to end.
func (w *Writer) IsRunning() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.running != nil
}

// Stop ends the writes, and looks for each that was acknowledged.
func (w *Writer) Stop() (reports.Writes, error) {
	w.mu.Lock()
	s := w.running
	w.running = nil
	w.mu.Unlock()
	if s == nil {
		return reports.Writes{}, outcome.Badf("no writes are running; begin them with \"writes start\"")
	}
	s.linger()
	s.cancel()
	s.writes.Wait()
	sum := s.gaps.sumUp(w.sv.Elapsed())
	sum.Acknowledged, sum.Lost = len(s.acknowledged), countLost(w.sv, s.acknowledged)
	for _, r := range w.sv.RunningMembers() {
		sum.Members = append(sum.Members, r.Host.Name)
		sum.CertificatesLast = max(sum.CertificatesLast, certificateLasts(w.sv, r, "cert-file"), certificateLasts(w.sv, r, "peer-cert-file"))
	}
	return sum, nil
}

// linger gives a cluster that has only just come back the time to take a write.
func (s *series) linger() {
	s.mu.Lock()
	waiting := s.gaps.open || len(s.acknowledged) == 0
	s.mu.Unlock()
	if waiting {
		_ = s.sv.Sleep(2*pace + pace/2) // if the world has closed, so have the writes
	}
}

func (s *series) keepPace() {
	ticker := time.NewTicker(pace)
	defer ticker.Stop()
	for {
		members := s.sv.StayingMembers()
		s.mu.Lock()
		s.gaps.offer(s.sv.Elapsed())
		if len(members) == 0 {
			s.gaps.refuse("no member runs")
		}
		for _, r := range members {
			s.keys++
			key := fmt.Sprintf("%s%07d", Prefix, s.keys)
			s.writes.Go(func() { s.write(r, key) })
		}
		s.mu.Unlock()
		select {
		case <-ticker.C:
		case <-s.ctx.Done():
			return
		}
	}
}

// errExpired is what a client finds that connects now. A probe trusts any certificate.
var errExpired = errors.New("its certificate has expired, so no client can connect")

func (s *series) write(r *supervise.Run, key string) {
	err := errExpired
	if !turnsClientsAway(s.sv, r) {
		err = r.Probe.Call(probe.RequestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(s.ctx, cancel)()
			_, err := pb.NewKVClient(conn).Put(ctx, &pb.PutRequest{Key: []byte(key), Value: []byte("x")})
			return err
		})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err == nil:
		s.acknowledged = append(s.acknowledged, key)
		s.gaps.acknowledge(s.sv.Elapsed())
	case s.ctx.Err() == nil && !probe.IsLearners(err):
		s.gaps.refuse(r.Host.Name + ": " + probe.Explain(err))
	}
}
