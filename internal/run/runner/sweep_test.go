package runner

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestSweepRemovesOnlyAbandonedWork(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	inUse, err := newWorkDir(Job{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer inUse.lock.Close()
	old := time.Now().Add(-2 * sweepAge)
	for _, c := range []struct {
		name    string
		changed time.Time
		stays   bool
	}{
		{tempPrefix + "1", old, false},
		{tempPrefix + "2", time.Now(), true},
		{tempPrefix + "notes", old, true},
		{filepath.Base(inUse.path), old, true},
	} {
		path := filepath.Join(os.TempDir(), c.name)
		if err := os.MkdirAll(filepath.Join(path, "n1"), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, c.changed, c.changed); err != nil {
			t.Fatal(err)
		}
		sweep()
		if _, err := os.Stat(path); (err == nil) != c.stays {
			t.Errorf("%s: want it to stay: %v; got %v", c.name, c.stays, err)
		}
	}
}
