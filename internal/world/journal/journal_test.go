package journal_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdwal/waltest"
	"github.com/etcdsim/etcdsim/internal/world/journal"
	"github.com/etcdsim/etcdsim/internal/world/workdir"
)

// setUp returns a journal, and the empty WALs of n1 and n2.
func setUp(t *testing.T) (j *journal.Journal, n1, n2 waltest.WAL) {
	dir := t.TempDir()
	files, err := workdir.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = files.Close() })
	create := func(host string) waltest.WAL {
		if err := os.Mkdir(filepath.Join(dir, host), 0o777); err != nil {
			t.Fatal(err)
		}
		return waltest.Create(t, filepath.Join(dir, host, "wal"))
	}
	return journal.New(files), create("n1"), create("n2")
}

// check reads the hosts' WALs, and wants the log's requests or its error.
func check(t *testing.T, j *journal.Journal, want string, hosts ...string) {
	t.Helper()
	for _, host := range hosts {
		j.Read(host, "/wal")
	}
	log, err := j.Log()
	var words []string
	for _, e := range log {
		words = append(words, string(e.Request))
	}
	if err != nil {
		words = append(words, err.Error())
	}
	if got := strings.Join(words, " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAGapIsFilledFromAnotherMember(t *testing.T) {
	j, n1, n2 := setUp(t)
	n1.Append(2, 1, "a", "b")
	n2.Snapshot(2, 2)
	n2.Append(3, 3, "c")
	check(t, j, "no member's WAL holds entry 2 of the cluster's log", "n2")
	check(t, j, "a b c", "n1")
	j.Read("n2", "/wiped")
	check(t, j, "a b c")
}

func TestTheBranchOfALaterTermWins(t *testing.T) {
	j, n1, n2 := setUp(t)
	n1.Append(2, 1, "a", "never", "committed")
	n2.Append(2, 1, "a")
	n2.Append(3, 2, "b")
	check(t, j, "a b", "n2", "n1")
	j.Restart()
	check(t, j, "a never committed", "n1")
}

func TestARestoredStoreHasNoLog(t *testing.T) {
	j, n1, n2 := setUp(t)
	n1.ChangeMembers(1, 1)
	n1.Vote(1, 7)
	n2.Append(2, 1, "a")
	check(t, j, "the cluster's log begins with a store that was restored", "n1", "n2")
	j.Restart()
	check(t, j, "a", "n2")
}
