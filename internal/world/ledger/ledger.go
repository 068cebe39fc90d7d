// Package ledger is what the harness knows of a cluster's past without asking etcd:
// the member table as etcd has acknowledged it, who led last, and the epoch.
//
// An epoch is a stretch of history in which etcd's promises hold. A forced new
// cluster, a restored snapshot and a fresh start after all were wiped each begin a
// new one, as they may lose writes and change the cluster ID by design.
//
// The ledger records, and never judges. Chaos picks its victims by it, the workload
// its keys, and the oracles compare it with what members say. So no oracle's opinion
// can change what chaos does.
package ledger

import (
	"slices"
	"sync"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A Ledger is safe for concurrent use, and the zero value knows nothing. Processes
// take its lock as they log, so it calls nothing while it holds that.
type Ledger struct {
	mu sync.Mutex

	epoch    int
	leader   string             // the host that was the last to win an election
	runs     []*supervise.Run   // of etcd
	versions []etcdconf.Version // of those runs
	proxies  []string           // the names of etcd's own that have run

	table   Table
	version int  // counts all that makes a view stale that was asked for earlier
	calls   int  // to change the table, in flight
	outside int  // running programs, which make no such calls through the harness
	blind   bool // one of those may be changing the table

	removed    []uint64 // by the harness, in this epoch
	anyRemoved bool     // perhaps, and by whomever
	joining    []*supervise.Service
}

// Epoch counts the events that may rewrite the cluster's history by design.
func (l *Ledger) Epoch() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.epoch
}

// LastLeader returns the host whose member was the last to log that it leads, or "".
func (l *Ledger) LastLeader() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.leader
}

// RanBefore reports whether any member has ever run a release before 3.minor.
func (l *Ledger) RanBefore(minor int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.versions, func(v etcdconf.Version) bool { return v.Before(minor) })
}

// NoteRemoved records that the harness has removed a member.
func (l *Ledger) NoteRemoved(id uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.removed, l.anyRemoved = append(l.removed, id), true
}

// WasRemoved reports whether the harness has removed a member.
func (l *Ledger) WasRemoved(id uint64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Contains(l.removed, id)
}

// AnyRemoved reports whether anyone may have removed any member.
func (l *Ledger) AnyRemoved() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.anyRemoved
}

// BeginJoin notes that the harness retries the starts of s, until done is called.
func (l *Ledger) BeginJoin(s *supervise.Service) (done func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.joining = append(l.joining, s)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		at := slices.Index(l.joining, s)
		l.joining = slices.Delete(l.joining, at, at+1)
	}
}

// IsJoining reports whether the harness retries the starts of s.
func (l *Ledger) IsJoining(s *supervise.Service) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Contains(l.joining, s)
}
