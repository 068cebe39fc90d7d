// Package waltest writes WALs for tests, with etcd's own code.
package waltest

import (
	"testing"

	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.etcd.io/etcd/server/v3/storage/wal/walpb"
	"go.etcd.io/raft/v3/raftpb"
	"go.uber.org/zap"
)

// A WAL is open until its test ends. Each call's records are in the file when it returns.
type WAL struct {
	t   testing.TB
	wal *wal.WAL
}

// Create makes a WAL in a directory that does not exist yet.
func Create(t testing.TB, dir string) WAL {
	t.Helper()
	created, err := wal.Create(zap.NewNop(), dir, nil)
	w := WAL{t, created}
	w.must(err)
	t.Cleanup(func() { w.must(created.Close()) })
	return w
}

func (w WAL) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// Append writes an entry for each request, from an index on.
func (w WAL) Append(term, index uint64, requests ...string) {
	var entries []*raftpb.Entry
	for i, request := range requests {
		entries = append(entries, &raftpb.Entry{Term: &term, Index: new(index + uint64(i)), Data: []byte(request)})
	}
	w.must(w.wal.Save(&raftpb.HardState{}, entries))
}

// ChangeMembers writes an entry that is no request.
func (w WAL) ChangeMembers(term, index uint64) {
	entry := &raftpb.Entry{Term: &term, Index: &index, Type: raftpb.EntryConfChange.Enum(), Data: []byte("change")}
	w.must(w.wal.Save(&raftpb.HardState{}, []*raftpb.Entry{entry}))
}

// Vote writes raft's state.
func (w WAL) Vote(term, member uint64) {
	w.must(w.wal.Save(&raftpb.HardState{Term: &term, Vote: &member}, nil))
}

// Snapshot writes that the member has a snapshot.
func (w WAL) Snapshot(term, index uint64) {
	w.must(w.wal.SaveSnapshot(&walpb.Snapshot{Term: &term, Index: &index, ConfState: &raftpb.ConfState{Voters: []uint64{1}}}))
}
