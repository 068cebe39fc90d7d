package buildcache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func megabyte(builds *atomic.Int32) func(_, out string) error {
	return func(_, out string) error {
		builds.Add(1)
		return os.WriteFile(filepath.Join(out, "program"), make([]byte, 1e6), 0o755)
	}
}

func TestBuildsOnceAndMends(t *testing.T) {
	c := Cache{t.TempDir()}
	check(t, os.MkdirAll(filepath.Join(c.Path("e.tmp"), "killed", "out"), 0o777))
	if _, err := c.Fill(t.Context(), "e", func(_, _ string) error { return errors.New("broken") }); err == nil || c.Has("e") {
		t.Fatalf("a failed build left an entry: %v", err)
	}

	var builds atomic.Int32
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			if _, err := c.Fill(t.Context(), "e", megabyte(&builds)); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if _, err := os.Stat(c.Path("e.tmp")); builds.Load() != 1 || err == nil {
		t.Errorf("%d builds; looking for scratch files gave %v", builds.Load(), err)
	}

	check(t, os.Truncate(filepath.Join(c.Path("e"), "program"), 10))
	_, err := c.Fill(t.Context(), "e", megabyte(&builds))
	if err != nil || builds.Load() != 2 || !c.Has("e") {
		t.Errorf("a truncated entry was not built again: %v", err)
	}
}

func TestAnUnusableCache(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o644))
	full := func(_, _ string) error { return syscall.ENOSPC }
	for _, dir := range []string{file, t.TempDir()} {
		if _, err := (Cache{dir}).Fill(t.Context(), "e", full); err == nil || !strings.Contains(err.Error(), DirVariable) {
			t.Errorf("got %v", err)
		}
	}
}

func TestWaitingForAnotherBuildEnds(t *testing.T) {
	c := Cache{t.TempDir()}
	check(t, os.MkdirAll(c.Path(""), 0o777))
	unlock, err := lock(t.Context(), c.Path("e.lock"))
	check(t, err)
	defer unlock()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Fill(ctx, "e", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheLeastRecentlyUsedGoes(t *testing.T) {
	t.Setenv(SizeVariable, "3")
	c := Cache{t.TempDir()}
	mine := filepath.Join(c.Dir, "mine")
	check(t, os.WriteFile(mine, nil, 0o644))
	for i, name := range []string{"used", "old", "new"} {
		_, err := c.Fill(t.Context(), name, megabyte(new(atomic.Int32)))
		check(t, err)
		then := time.Now().Add(time.Duration(i-10) * time.Hour)
		check(t, os.Chtimes(filepath.Join(c.Path(name), sizesFile), then, then))
		c.Has("used")
	}
	if !c.Has("used") || c.Has("old") || !c.Has("new") {
		t.Error("the wrong entry went")
	}
	check(t, c.Clear())
	if entries, err := c.List(); err != nil || len(entries) > 0 {
		t.Errorf("got %v, %v", entries, err)
	}
	_, err := os.Stat(mine)
	check(t, err)
}

func TestChangedBytesAreFound(t *testing.T) {
	dir, err := Cache{t.TempDir()}.Fill(t.Context(), "e", megabyte(new(atomic.Int32)))
	check(t, err)
	program := filepath.Join(dir, "program")
	check(t, Verify(program))
	check(t, os.WriteFile(program, append(make([]byte, 1e6-1), 1), 0o755))
	if err := Verify(program); err == nil || !strings.Contains(err.Error(), "cache clear") {
		t.Errorf("got %v", err)
	}
}
