package traffic

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdwal"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/journal"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/internal/world/workdir"
	"github.com/etcdsim/etcdsim/reports"
)

// A Record is one epoch of a load.
type Record struct {
	History *history.History
	Log     []etcdwal.Entry
	LogErr  error // why the log is not whole
}

// An epoch is the part of a load during which etcd's promises hold.
type epoch struct {
	number  int
	history *history.History
	ctx     context.Context // ends with the epoch
	cancel  context.CancelFunc
	leases  leasePool
}

// epochs follow the ledger's, and read each member's WAL before it can be lost.
type epochs struct {
	sv      *supervise.Supervisor
	ledger  *ledger.Ledger
	journal *journal.Journal

	mu      sync.Mutex // taken under the supervisor's lock, so never held across a call to it
	now     *epoch
	past    []Record
	walDirs map[string]string // by host, for the members that have run in this epoch
}

func (es *epochs) begin(sv *supervise.Supervisor, l *ledger.Ledger) {
	es.sv, es.ledger, es.journal, es.walDirs = sv, l, journal.New(sv.Files), map[string]string{}
	es.now = es.newEpoch()
	for _, h := range sv.Hosts() {
		if s := h.Member(); s.HasRun() {
			es.journal.Read(h.Name, walDir(s.Config()))
			if s.Live() != nil {
				es.walDirs[h.Name] = walDir(s.Config())
			}
		}
	}
	es.journal.Restart() // a member that is down may be of an earlier epoch
}

func walDir(cfg etcdconf.Config) string { return workdir.HostFile("/", cfg.Dir, cfg.WALDir()) }

func (es *epochs) newEpoch() *epoch {
	e := &epoch{number: es.ledger.Epoch(), history: history.New(es.sv.Elapsed)}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	return e
}

func (es *epochs) epoch() *epoch {
	es.mu.Lock()
	defer es.mu.Unlock()
	return es.now
}

// record reads the WALs that may have grown. It needs es.mu held.
func (es *epochs) record() Record {
	for _, host := range slices.Sorted(maps.Keys(es.walDirs)) {
		es.journal.Read(host, es.walDirs[host])
	}
	log, err := es.journal.Log()
	return Record{es.now.history, log, err}
}

func (es *epochs) records() []Record {
	es.mu.Lock()
	defer es.mu.Unlock()
	return append(slices.Clone(es.past), es.record())
}

// Starting ends the epoch, if the ledger has, before the member can change its WAL.
func (t *Traffic) Starting(r *supervise.Run) {
	if l := t.current(); l != nil && r.IsMember() {
		l.starting(r.Host.Name, walDir(r.Config()))
	}
}

func (es *epochs) starting(host, dir string) {
	es.mu.Lock()
	defer es.mu.Unlock()
	if es.ledger.Epoch() != es.now.number {
		es.now.cancel()
		es.past = append(es.past, es.record())
		es.now = es.newEpoch()
		es.journal.Restart()
		clear(es.walDirs)
	}
	es.walDirs[host] = dir
}

// Observe reads a member's WAL as it exits, as the scenario may now wipe or replace it.
func (t *Traffic) Observe(e reports.Event) {
	if e.Program != engine.Etcd || e.Kind != reports.KindExit {
		return
	}
	if l := t.current(); l != nil {
		l.exited(e.Host)
	}
}

func (es *epochs) exited(host string) {
	es.mu.Lock()
	defer es.mu.Unlock()
	if dir, ran := es.walDirs[host]; ran {
		es.journal.Read(host, dir)
		delete(es.walDirs, host)
	}
}
