// Package etcdmodel is what etcd's API promises, as a small sequential program.
//
// A [Model] applies the requests of raft's log one after the other, and keeps every state
// that it passes through: the keys at each revision, the life of each lease, and the users
// and roles after each change. It has no disk, no cache and no concurrency, and it shares
// only the types of the messages with etcd. It does not know what any client saw.
package etcdmodel

import (
	"bytes"
	"slices"
	"sort"

	"go.etcd.io/etcd/api/v3/mvccpb"
)

// A Store is the keys and values at every revision. It forgets nothing at a compaction.
type Store struct {
	keys    []*keyHistory        // in order
	changes [][]*mvccpb.KeyValue // by revision; a deletion has version zero
}

type keyHistory struct {
	key      []byte
	versions []*mvccpb.KeyValue
}

// NewStore returns an empty store, which is at revision 1.
func NewStore() *Store { return &Store{changes: make([][]*mvccpb.KeyValue, 2)} }

// Revision returns the newest revision.
func (s *Store) Revision() int64 { return int64(len(s.changes) - 1) }

// Changes returns what a revision did, in order, or nil if there is no such revision. A
// deletion has version zero.
func (s *Store) Changes(revision int64) []*mvccpb.KeyValue {
	if revision < 0 || revision > s.Revision() {
		return nil
	}
	return s.changes[revision]
}

// commit makes a revision of changes, if there are any.
func (s *Store) commit(changes []*mvccpb.KeyValue) {
	if len(changes) == 0 {
		return
	}
	s.changes = append(s.changes, changes)
	for _, kv := range changes {
		at, found := s.find(kv.Key)
		if !found {
			s.keys = slices.Insert(s.keys, at, &keyHistory{key: kv.Key})
		}
		s.keys[at].versions = append(s.keys[at].versions, kv)
	}
}

func (s *Store) find(key []byte) (at int, found bool) {
	return slices.BinarySearchFunc(s.keys, key, func(h *keyHistory, key []byte) int { return bytes.Compare(h.key, key) })
}

// Range returns the keys of a span as they were at a revision, in order.
func (s *Store) Range(span Span, revision int64) []*mvccpb.KeyValue {
	var kvs []*mvccpb.KeyValue
	first, _ := s.find(span.Key)
	for _, h := range s.keys[first:] {
		if !span.Holds(h.key) {
			break
		}
		later := sort.Search(len(h.versions), func(i int) bool { return h.versions[i].ModRevision > revision })
		if later > 0 && h.versions[later-1].Version > 0 {
			kvs = append(kvs, h.versions[later-1])
		}
	}
	return kvs
}

// Attached returns the keys that had a lease at a revision, in order.
func (s *Store) Attached(lease, revision int64) []*mvccpb.KeyValue {
	return slices.DeleteFunc(s.Range(Span{End: []byte{0}}, revision), func(kv *mvccpb.KeyValue) bool { return kv.Lease != lease })
}

// A Span is keys as a request names them: one if End is empty, all from Key on if End
// is a zero byte, and else those from Key up to but without End.
type Span struct{ Key, End []byte }

func (s Span) isOpen() bool { return bytes.Equal(s.End, []byte{0}) }

// Holds reports whether key is in the span.
func (s Span) Holds(key []byte) bool {
	if len(s.End) == 0 {
		return bytes.Equal(key, s.Key)
	}
	return bytes.Compare(key, s.Key) >= 0 && (s.isOpen() || bytes.Compare(key, s.End) < 0)
}
