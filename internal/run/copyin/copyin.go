// Package copyin brings files of the machine onto a world's hosts, for "--copy".
//
// Only a command line names such files, never a scenario. They are listed and checked once,
// and copied for each run before its world starts. An original is only ever opened for
// reading, and a copy is always a plain file or directory, so nothing leads back to it.
package copyin

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/etcdsim/etcdsim/internal/world/workdir"
)

// The limits of a Set. A file that goes to several hosts counts for each.
const (
	maxBytes   = 4 << 30 // half of what the hosts may hold
	maxEntries = 10_000
	maxDepth   = 32
)

// A Set is all that is to be copied. The zero value is empty.
type Set struct {
	specs   []string
	hosts   []string
	entries map[string]entry // by their names in the work directory
	bytes   int64
}

// An entry is a file or a directory.
type entry struct {
	source string // without links; empty for a directory
	size   int64
	mode   fs.FileMode
}

// Add lists what one LOCAL=HOST/PATH names. After an error the set is of no use.
func (s *Set) Add(text string) error {
	spec, err := parseSpec(text)
	if err != nil {
		return err
	}
	top, err := resolve(spec.local)
	if err != nil {
		return err
	}
	if info, err := os.Stat(top); err == nil && !info.IsDir() && spec.inside {
		spec.path = path.Join(spec.path, filepath.Base(spec.local))
	}
	for _, host := range spec.hosts {
		name := path.Join(host, spec.path)
		for dir := name; dir != host; {
			dir = path.Dir(dir)
			if err := s.put(dir, entry{mode: fs.ModeDir | 0o755}); err != nil {
				return err
			}
		}
		if err := s.list(top, spec.local, name, 0); err != nil {
			return err
		}
	}
	s.specs, s.hosts = append(s.specs, text), append(s.hosts, spec.hosts...)
	return nil
}

// resolve returns the full path of a file, without links.
func resolve(local string) (string, error) {
	target, err := filepath.EvalSymlinks(local)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", local, err)
	}
	return filepath.Abs(target)
}

// list adds the file or tree at local under a name. It follows the links that stay beneath top.
func (s *Set) list(top, local, name string, depth int) error {
	source, err := resolve(local)
	if err != nil {
		return err
	}
	if rel, err := filepath.Rel(top, source); err != nil || !filepath.IsLocal(rel) {
		return fmt.Errorf("the link %s leads out of the directory; if you want its target, copy the files one by one", local)
	}
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return err
	case depth > maxDepth:
		return fmt.Errorf("%s lies deeper than the limit of %d directories; look for a link that leads in a circle", local, maxDepth)
	case info.Mode().IsRegular():
		file, err := os.Open(source)
		if err != nil {
			return err
		}
		// The owner may write, as the original may be a backup that nobody should.
		return errors.Join(file.Close(), s.put(name, entry{source, info.Size(), info.Mode().Perm() | 0o600}))
	case !info.IsDir():
		return fmt.Errorf("%s is a pipe, a socket or a device; only files and directories can be copied", local)
	}
	children, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	if err := s.put(name, entry{mode: fs.ModeDir}); err != nil {
		return err
	}
	s.entries[name] = entry{mode: fs.ModeDir | info.Mode().Perm() | 0o700}
	for _, child := range children {
		if err := s.list(top, filepath.Join(local, child.Name()), path.Join(name, child.Name()), depth+1); err != nil {
			return err
		}
	}
	return nil
}

// put leaves a directory as it is if it is there already.
func (s *Set) put(name string, e entry) error {
	old, taken := s.entries[name]
	switch {
	case taken && old.mode.IsDir() && e.mode.IsDir():
		return nil
	case taken:
		return fmt.Errorf("two copies go to %s; give each a path of its own, or end a directory's in a slash", name)
	case len(s.entries) == maxEntries:
		return fmt.Errorf("the copies are more than the limit of %d files and directories; copy only what the scenario needs", maxEntries)
	case s.bytes+e.size > maxBytes:
		return fmt.Errorf("the copies are larger than the limit of %d GiB; copy less, or to fewer hosts", maxBytes>>30)
	case s.entries == nil:
		s.entries = map[string]entry{}
	}
	s.entries[name] = e
	s.bytes += e.size
	return nil
}

// Specs returns the arguments of Add.
func (s *Set) Specs() []string { return s.specs }

// Hosts returns those that get something.
func (s *Set) Hosts() []string { return s.hosts }

// Files returns the names in the work directory of all but the directories.
func (s *Set) Files() []string {
	return slices.DeleteFunc(s.names(), func(name string) bool { return s.entries[name].mode.IsDir() })
}

// names has each directory before what it holds.
func (s *Set) names() []string { return slices.Sorted(maps.Keys(s.entries)) }

// Into makes the copies in a work directory that is empty.
func (s *Set) Into(dir string) (err error) {
	for _, name := range s.names() {
		e, target := s.entries[name], filepath.Join(dir, name)
		if e.mode.IsDir() {
			err = os.Mkdir(target, 0o700)
		} else {
			err = e.copyTo(target)
		}
		if err == nil {
			err = os.Chmod(target, e.mode.Perm())
		}
		if err != nil {
			return fmt.Errorf("copying to %s: %w", name, err)
		}
	}
	return nil
}

// copyTo takes no more than was listed, so that the limits hold for a file that grows.
func (e entry) copyTo(target string) error {
	from, err := os.Open(e.source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(workdir.CopySparse(to, io.LimitReader(from, e.size)), to.Close()); err != nil {
		return err
	}
	if info, err := from.Stat(); err == nil && info.Size() != e.size {
		return fmt.Errorf("%s has changed since etcdsim started; stop what writes it, or copy a snapshot", e.source)
	}
	return nil
}
