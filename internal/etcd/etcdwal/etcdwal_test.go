package etcdwal_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdwal"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdwal/waltest"
)

func at(term, index uint64) etcdwal.Position { return etcdwal.Position{Term: term, Index: index} }

func TestReadTakesWhatEtcdWrote(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "wal")
	w := waltest.Create(t, dir)
	w.Vote(1, 0)
	w.ChangeMembers(1, 1)
	w.Vote(2, 7)
	w.Append(2, 2, "a", "replaced", "replaced too")
	w.Append(3, 3, "b")
	w.Snapshot(2, 2) // its own, of entries that it has
	got, err := etcdwal.Read(os.DirFS(dir), ".")
	want := etcdwal.Log{Last: at(3, 3), Entries: []etcdwal.Entry{
		{Position: at(1, 1)},
		{Position: at(2, 2), ParentTerm: 1, Request: []byte("a")},
		{Position: at(2, 3), ParentTerm: 2, Request: []byte("replaced")},
		{Position: at(2, 4), ParentTerm: 2, Request: []byte("replaced too")},
		{Position: at(3, 3), ParentTerm: 2, Request: []byte("b")},
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}

	w.Snapshot(4, 9) // from the leader
	if got, _ = etcdwal.Read(os.DirFS(dir), "."); got.Last != at(4, 9) {
		t.Errorf("after a snapshot the log ends at %v", got.Last)
	}
	w.Append(5, 10, "c")
	if got, _ = etcdwal.Read(os.DirFS(dir), "."); got.Entries[5].ParentTerm != 4 {
		t.Errorf("the entry after a snapshot is %+v", got.Entries[5])
	}
}

func TestReadStopsAtATornTail(t *testing.T) {
	const name = "0000000000000000-0000000000000000.wal"
	dir := filepath.Join(t.TempDir(), "wal")
	waltest.Create(t, dir).Append(2, 1, "first", "second", "third")
	whole, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	cut := bytes.Index(whole, []byte("second"))
	for damage, data := range map[string][]byte{
		"cut short": whole[:cut],
		"zeros":     append(whole[:cut:cut], make([]byte, 512)...),
		"changed":   bytes.Replace(whole[:cut+512], []byte("second"), []byte("sekond"), 1),
	} {
		got, err := etcdwal.Read(fstest.MapFS{name: {Data: data}}, ".")
		if err != nil || len(got.Entries) != 1 || got.Last != at(2, 1) {
			t.Errorf("%s: got %+v, %v", damage, got, err)
		}
	}
}

// FuzzRead damages a WAL. Each record has a checksum, so what is still read was written.
func FuzzRead(f *testing.F) {
	const name = "0000000000000000-0000000000000000.wal"
	requests := []string{"first", "second", "third"}
	dir := filepath.Join(f.TempDir(), "wal")
	waltest.Create(f, dir).Append(2, 1, requests...)
	whole, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(whole[:256])
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := etcdwal.Read(fstest.MapFS{name: {Data: data}}, ".")
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range got.Entries {
			if e.Request != nil && !slices.Contains(requests, string(e.Request)) {
				t.Errorf("entry %d holds %q, which nobody wrote", e.Index, e.Request)
			}
		}
	})
}

func TestAMissingWALIsAnError(t *testing.T) {
	if _, err := etcdwal.Read(fstest.MapFS{}, "wal"); err == nil {
		t.Error("got no error")
	}
}
