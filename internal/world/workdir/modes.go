package workdir

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
)

// override runs op. If it is refused, op runs again with the owner's permissions
// on the named files and on all that is above and beneath them.
func (d *Dir) override(op func() error, names ...string) error {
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
func (d *Dir) lift(name string) {
	if info, err := d.root.Lstat(name); err == nil && info.Mode()&0o700 != 0o700 {
		if d.root.Chmod(name, info.Mode().Perm()|0o700) == nil {
			d.lifted[name] = info.Mode().Perm()
		}
	}
}
