package etcdbin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// sizesFile records how long the binaries of an entry were when they were built.
const sizesFile = "sizes"

// A cache holds one directory, an entry, for each build.
type cache struct {
	dir      string
	progress func(string)
}

func newCache(dir string, progress func(string)) (cache, error) {
	if progress == nil {
		progress = func(string) {}
	}
	dir, err := filepath.Abs(dir)
	return cache{dir, progress}, err
}

// offered is where the user may put binaries without setting PathVariable.
func (c cache) offered() string { return filepath.Join(c.dir, "binaries") }

func (c cache) notAvailable(version, reason string) error {
	return &NotAvailableError{Version: version, Reason: reason, Dir: filepath.Join(c.offered(), version)}
}

func (c cache) entry(name string) string { return filepath.Join(c.dir, "real-"+name) }

func programs() []string { return []string{"etcd", "etcdctl", "etcdutl"} }

func sizes(dir string) string {
	var text strings.Builder
	for _, name := range programs() {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			fmt.Fprintln(&text, name, info.Size())
		}
	}
	return text.String()
}

// intact reports whether an entry was finished, and has lost nothing since.
func intact(entry string) bool {
	want, err := os.ReadFile(filepath.Join(entry, sizesFile))
	return err == nil && len(want) > 0 && string(want) == sizes(entry)
}

// withLock runs fill with an empty directory beside entry, while no other
// process does so for that entry.
func (c cache) withLock(ctx context.Context, entry string, fill func(scratch string) error) error {
	unwritable := func(err error) error {
		return fmt.Errorf("cannot build etcd in the cache: %w; make it writable, or use another cache directory", err)
	}
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return unwritable(err)
	}
	unlock, err := lock(ctx, entry+".lock")
	if ctx.Err() != nil && err != nil {
		return err
	} else if err != nil {
		return unwritable(err)
	}
	defer unlock()

	// The compiler of a killed build may still write here, so each build has a
	// directory of its own within, and what cannot be removed does no harm.
	builds := entry + ".tmp"
	_ = os.RemoveAll(builds)
	defer func() { _ = os.RemoveAll(builds) }()
	if err := os.MkdirAll(builds, 0o777); err != nil {
		return unwritable(err)
	}
	scratch, err := os.MkdirTemp(builds, "")
	if err != nil {
		return unwritable(err)
	}
	return fill(scratch)
}

// lock waits for a file lock for as long as ctx lasts.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	type result struct {
		unlock func()
		err    error
	}
	locked := make(chan result)
	go func() {
		unlock, err := lockedfile.MutexAt(path).Lock()
		select {
		case locked <- result{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case r := <-locked:
		return r.unlock, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// install moves finished binaries into entry, one rename each, so that a run
// that uses the entry never misses a file. The record of sizes goes last.
func install(scratch, entry string) error {
	if err := os.WriteFile(filepath.Join(scratch, sizesFile), []byte(sizes(scratch)), 0o666); err != nil {
		return err
	}
	if err := os.MkdirAll(entry, 0o777); err != nil {
		return err
	}
	for _, name := range append(programs(), sizesFile) {
		if err := os.Rename(filepath.Join(scratch, name), filepath.Join(entry, name)); err != nil {
			return err
		}
	}
	return nil
}
