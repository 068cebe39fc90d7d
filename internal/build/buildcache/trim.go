package buildcache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// SizeVariable names the environment variable that bounds the cache, in megabytes.
const SizeVariable = "ETCDSIM_CACHE_MB"

const defaultMegabytes = 2000

// abandoned is the age at which an unfinished build has surely been killed.
const abandoned = 24 * time.Hour

// An Entry is one finished build.
type Entry struct {
	Name     string
	Bytes    int64
	LastUsed time.Time
}

// Limit returns the size in bytes beyond which the least recently used entries go.
func Limit() (int64, error) {
	text := os.Getenv(SizeVariable)
	if text == "" {
		return defaultMegabytes * 1e6, nil
	}
	megabytes, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%s=%s is not a number of megabytes, such as %d", SizeVariable, text, defaultMegabytes)
	}
	return int64(megabytes) * 1e6, nil
}

// List returns the entries, the most recently used first.
func (c Cache) List() ([]Entry, error) {
	dirs, err := os.ReadDir(c.Path(""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []Entry
	for _, dir := range dirs {
		record, err := os.Stat(filepath.Join(c.Path(dir.Name()), sizesFile))
		if err != nil {
			continue
		}
		entry := Entry{Name: dir.Name(), LastUsed: record.ModTime()}
		files, _ := os.ReadDir(c.Path(dir.Name())) // another process may be removing it
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				entry.Bytes += info.Size()
			}
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return b.LastUsed.Compare(a.LastUsed) })
	return entries, nil
}

// Clear removes every build, and nothing else in the cache's directory.
func (c Cache) Clear() error { return os.RemoveAll(c.Path("")) }

// trim spares the entry keep. A run that loses its entry builds it again.
func (c Cache) trim(keep string, room int64) error {
	entries, err := c.List()
	for _, entry := range entries {
		if room -= entry.Bytes; room < 0 && entry.Name != keep {
			_ = os.RemoveAll(c.Path(entry.Name)) // the next build tries again
		}
	}
	leftovers, _ := os.ReadDir(c.Path(""))
	for _, left := range leftovers {
		if info, err := left.Info(); err == nil && time.Since(info.ModTime()) > abandoned && filepath.Ext(left.Name()) == ".tmp" {
			_ = os.RemoveAll(c.Path(left.Name()))
		}
	}
	return err
}
