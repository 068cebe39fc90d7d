// Package buildcache keeps built programs between runs. Many processes may use
// one cache at once, and any of them may be killed. It knows nothing of what it holds.
package buildcache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// DirVariable names the environment variable that moves the cache.
const DirVariable = "ETCDSIM_CACHE"

// sizesFile records how long the files of an entry were when they were built.
// Its modification time is when the entry was last used.
const sizesFile = "sizes"

// A Cache is a directory that holds one directory, an entry, for each build.
type Cache struct {
	Dir string // absolute
}

// Open returns the user's cache. It creates nothing.
func Open() (Cache, error) {
	dir := os.Getenv(DirVariable)
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return Cache{}, fmt.Errorf("no place for the build cache: %w; set %s to a directory", err, DirVariable)
		}
		dir = filepath.Join(base, "etcdsim")
	}
	dir, err := filepath.Abs(dir)
	return Cache{dir}, err
}

// Path returns where an entry is, or would be.
func (c Cache) Path(entry string) string { return filepath.Join(c.Dir, "builds", entry) }

// Has reports whether an entry was finished and has lost nothing since.
func (c Cache) Has(entry string) bool {
	record := filepath.Join(c.Path(entry), sizesFile)
	want, err := os.ReadFile(record)
	if err != nil || len(want) == 0 || string(want) != sizes(c.Path(entry)) {
		return false
	}
	now := time.Now()
	_ = os.Chtimes(record, now, now) // a read-only cache is never trimmed anyway
	return true
}

func sizes(dir string) string {
	entries, _ := os.ReadDir(dir) // what cannot be read is not intact
	var text strings.Builder
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name() != sizesFile {
			fmt.Fprintln(&text, entry.Name(), info.Size())
		}
	}
	return text.String()
}

// Fill makes sure that an entry exists, and returns its path. If need be it calls
// build, in one process at a time, which may use scratch and leaves its files in out.
func (c Cache) Fill(ctx context.Context, entry string, build func(scratch, out string) error) (string, error) {
	path := c.Path(entry)
	if c.Has(entry) {
		return path, nil
	}
	limit, err := Limit()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", c.unwritable(err)
	}
	unlock, err := lock(ctx, path+".lock")
	if ctx.Err() != nil && err != nil {
		return "", err
	} else if err != nil {
		return "", c.unwritable(err)
	}
	defer unlock()
	if c.Has(entry) {
		return path, nil
	}

	// The compiler of a killed build may still write here, so each build has a
	// directory of its own within, and what cannot be removed does no harm.
	builds := path + ".tmp"
	_ = os.RemoveAll(builds)
	defer os.RemoveAll(builds)
	if err := os.MkdirAll(builds, 0o777); err != nil {
		return "", c.unwritable(err)
	}
	scratch, err := os.MkdirTemp(builds, "")
	if err != nil {
		return "", c.unwritable(err)
	}
	out := filepath.Join(scratch, "out")
	if err := os.Mkdir(out, 0o777); err != nil {
		return "", c.unwritable(err)
	}
	if err := build(scratch, out); err != nil {
		if strings.Contains(err.Error(), "no space left on device") {
			return "", c.unwritable(err)
		}
		return "", err
	}
	if err := install(out, path); err != nil {
		return "", c.unwritable(err)
	}
	return path, c.trim(entry, limit)
}

// ErrUnwritable is wrapped by the errors that blame the cache's directory.
var ErrUnwritable = errors.New("cannot write to the build cache")

func (c Cache) unwritable(err error) error {
	return fmt.Errorf("%w: %w\nFree space with \"etcdsim cache clear\", or set %s to a directory that you can write to", ErrUnwritable, err, DirVariable)
}

func install(out, path string) error {
	if err := writeSums(out); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(out, sizesFile), []byte(sizes(out)), 0o666); err != nil {
		return err
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.Rename(out, path)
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
