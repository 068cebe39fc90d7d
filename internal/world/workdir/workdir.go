// Package workdir is a world's files as an administrator sees them.
//
// A name is relative to the work directory, in which the directory HOST is that
// host's root: "n1/etc/hosts" is /etc/hosts on n1. No name leads outside. File
// modes bind the hosts' programs, and never this package, whoever runs it.
package workdir

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

const (
	fileMode fs.FileMode = 0o644
	dirMode  fs.FileMode = 0o755
)

// A Dir is an open work directory. It is safe for concurrent use.
type Dir struct {
	root *os.Root

	mu        sync.Mutex
	hosts     []hostRoot
	preloaded map[string]bool
	lifted    map[string]fs.FileMode // during an override: the modes to put back
}

// Open opens the directory at a path of the machine. The files that it has count as preloaded.
func Open(dir string) (*Dir, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, outcome.Harnessf("opening the work directory: %w", withoutPath(err))
	}
	d := &Dir{root: root, preloaded: map[string]bool{}}
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		d.preloaded[name] = err == nil && !entry.IsDir()
		return err
	})
	if err != nil {
		return nil, outcome.Harnessf("listing the work directory: %w", withoutPath(err))
	}
	return d, nil
}

// Close leaves the files as they are.
func (d *Dir) Close() error { return d.root.Close() }

type hostRoot struct {
	name   string
	settle func(path string)
}

// KeepRoot notes that a directory is a host's root, which cannot be moved or removed.
// Before each change beneath it, settle gets the path on that host.
func (d *Dir) KeepRoot(host string, settle func(path string)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hosts = append(d.hosts, hostRoot{host, settle})
}

// willChange tells a file's host, so that no loss of power undoes the change.
func (d *Dir) willChange(name string) {
	for _, host := range d.hosts {
		if within(name, host.name) {
			host.settle(strings.TrimPrefix(name, host.name))
		}
	}
}

// List returns the entries of a directory. One that cannot be read is empty.
func (d *Dir) List(name string) (entries []fs.DirEntry) {
	_ = d.override(func() (err error) {
		entries, err = fs.ReadDir(d.root.FS(), name)
		return err
	}, name)
	return entries
}

// HostFile returns the name in the work directory of a path that a program on
// a host uses from its working directory dir.
func HostFile(host, dir, file string) string {
	if !path.IsAbs(file) {
		file = path.Join(dir, file)
	}
	return path.Join(host, path.Join("/", file))
}

// HostFS returns a host's root as its init system sees it.
func (d *Dir) HostFS(host string) fs.FS { return hostFS{d, host} }

type hostFS struct {
	dir  *Dir
	host string
}

func (h hostFS) Open(name string) (file fs.File, err error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	err = h.dir.onFile("open", path.Join(h.host, name), func(name string) (err error) {
		file, err = h.dir.root.FS().Open(name)
		return err
	})
	return file, err
}

// within reports whether name is dir or lies beneath it.
func within(name, dir string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }

func (d *Dir) writeAll(name string, data []byte) error {
	d.willChange(name)
	err := d.root.WriteFile(name, data, fileMode)
	if errors.Is(err, fs.ErrNotExist) {
		if err = d.root.MkdirAll(path.Dir(name), dirMode); err == nil {
			err = d.root.WriteFile(name, data, fileMode)
		}
	}
	return err
}
