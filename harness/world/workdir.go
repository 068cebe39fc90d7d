package world

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

const (
	fileMode fs.FileMode = 0o644
	dirMode  fs.FileMode = 0o755
)

// workDir is the work directory as an administrator sees it: whoever runs the
// harness, no mode that a scenario has set stands in the way.
type workDir struct {
	root *os.Root

	mu        sync.Mutex
	preloaded map[string]bool
	lifted    map[string]fs.FileMode // during an override: the modes to put back
}

// override runs op. If it is refused, op runs again with the owner's permissions
// on the named files and on all that is above and beneath them.
func (d *workDir) override(op func() error, names ...string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := op(); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	d.lifted = map[string]fs.FileMode{}
	for _, name := range names {
		for i, c := range name {
			if c == '/' {
				d.lift(name[:i])
			}
		}
	}
	err := op()
	if errors.Is(err, fs.ErrPermission) {
		for _, name := range names {
			_ = fs.WalkDir(d.root.FS(), name, func(name string, _ fs.DirEntry, _ error) error {
				d.lift(name)
				return nil
			})
		}
		err = op()
	}
	// In reverse order, a directory closes after what it holds.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(d.lifted))) {
		if restore := d.root.Chmod(name, d.lifted[name]); err == nil && !errors.Is(restore, fs.ErrNotExist) {
			err = restore
		}
	}
	d.lifted = nil
	return err
}

// lift opens a file to its owner. If it cannot, the operation reports why.
func (d *workDir) lift(name string) {
	if info, err := d.root.Lstat(name); err == nil && info.Mode()&0o700 != 0o700 {
		if d.root.Chmod(name, info.Mode().Perm()|0o700) == nil {
			d.lifted[name] = info.Mode().Perm()
		}
	}
}

func (d *workDir) writeAll(name string, data []byte) error {
	err := d.root.WriteFile(name, data, fileMode)
	if errors.Is(err, fs.ErrNotExist) {
		if err = d.root.MkdirAll(path.Dir(name), dirMode); err == nil {
			err = d.root.WriteFile(name, data, fileMode)
		}
	}
	return err
}

func (d *workDir) rename(from, to string) error {
	if err := d.root.Rename(from, to); err != nil {
		return err
	}
	delete(d.lifted, to)
	for _, name := range slices.Sorted(maps.Keys(d.lifted)) {
		if within(name, from) {
			d.lifted[to+name[len(from):]] = d.lifted[name]
			delete(d.lifted, name)
		}
	}
	return nil
}

// copyTree gives each copy the mode of its source.
func (d *workDir) copyTree(from, to string) error {
	info, err := d.root.Stat(from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = d.copyDir(from, to)
	} else {
		err = d.copyFile(from, to)
	}
	if err != nil {
		return err
	}
	if mode, ok := d.lifted[from]; ok {
		d.lifted[to] = mode
		return nil
	}
	delete(d.lifted, to)
	return d.root.Chmod(to, info.Mode().Perm())
}

func (d *workDir) copyDir(from, to string) error {
	entries, err := fs.ReadDir(d.root.FS(), from)
	if err != nil {
		return err
	}
	if err := d.root.Mkdir(to, dirMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	for _, entry := range entries {
		if err := d.copyTree(path.Join(from, entry.Name()), path.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// copyFile leaves holes for blocks of zeros, which are most of a WAL file.
func (d *workDir) copyFile(from, to string) (err error) {
	src, err := d.root.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := d.root.Create(to)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dst.Close()) }()
	block, zeros := make([]byte, 64<<10), make([]byte, 64<<10)
	for size := int64(0); ; {
		n, err := src.Read(block)
		if errors.Is(err, io.EOF) {
			return dst.Truncate(size)
		}
		if err == nil && !bytes.Equal(block[:n], zeros[:n]) {
			_, err = dst.WriteAt(block[:n], size)
		}
		if err != nil {
			return err
		}
		size += int64(n)
	}
}

func (d *workDir) list(name string) (entries []fs.DirEntry) {
	// To its callers, a directory that cannot be read is an empty one.
	_ = d.override(func() (err error) {
		entries, err = fs.ReadDir(d.root.FS(), name)
		return err
	}, name)
	return entries
}

// within reports whether name is dir or lies beneath it.
func within(name, dir string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }

// hostFile returns the name in the work directory of a path that a program on
// the host uses from its working directory dir.
func hostFile(h *host, dir, file string) string {
	if !path.IsAbs(file) {
		file = path.Join(dir, file)
	}
	return path.Join(h.name, path.Join("/", file))
}
