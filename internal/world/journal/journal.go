// Package journal pieces the cluster's one raft log together from its members' WALs.
//
// That log says what became of every request, also of those that got no answer, and of
// those that the scenario sent beside the load. No member need hold all of it: one that
// has received a snapshot has a gap, and one that is wiped loses its part. So the journal
// keeps every entry that it has read, each with the term of the one before it.
package journal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdwal"
	"github.com/etcdsim/etcdsim/internal/world/workdir"
)

// A Journal is safe for concurrent use.
type Journal struct {
	files *workdir.Dir

	mu      sync.Mutex
	entries map[etcdwal.Position]etcdwal.Entry
	ends    map[string]etcdwal.Position // by host: where its log ended when it was last read
	// restored says that a member's store came from a backup, which no log explains.
	restored bool
}

// New returns a journal that has read nothing.
func New(files *workdir.Dir) *Journal {
	return &Journal{files: files, entries: map[etcdwal.Position]etcdwal.Entry{}, ends: map[string]etcdwal.Position{}}
}

// Read takes in the WAL at a path of a host. If there is none, it keeps what it knew.
func (j *Journal) Read(host, walDir string) {
	log, err := etcdwal.Read(j.files.HostFS(host), strings.TrimPrefix(walDir, "/"))
	if err != nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.ends[host], j.restored = log.Last, j.restored || log.Restored
	for _, e := range log.Entries {
		e.ParentTerm = cmp.Or(e.ParentTerm, j.entries[e.Position].ParentTerm)
		j.entries[e.Position] = e
	}
}

// Restart forgets where the members' logs end, as they need not count in a new epoch. The
// entries stay: a forced new cluster goes on from some of them.
func (j *Journal) Restart() {
	j.mu.Lock()
	defer j.mu.Unlock()
	clear(j.ends)
	j.restored = false
}

// Log returns the entries of the most up-to-date log, from the first on. By raft's rules
// they include all that was ever committed, and those at their end may never be.
func (j *Journal) Log() ([]etcdwal.Entry, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.restored {
		return nil, errors.New("the cluster's log begins with a store that was restored")
	}
	var at etcdwal.Position
	for _, end := range j.ends {
		if at.Before(end) {
			at = end
		}
	}
	var log []etcdwal.Entry
	for at.Index > 0 {
		e, found := j.entries[at]
		if !found {
			return nil, fmt.Errorf("no member's WAL holds entry %d of the cluster's log", at.Index)
		}
		log, at = append(log, e), etcdwal.Position{Term: e.ParentTerm, Index: at.Index - 1}
	}
	slices.Reverse(log)
	return log, nil
}
