package workdir

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
)

func (d *Dir) rename(from, to string) error {
	d.willChange(from)
	d.willChange(to)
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
func (d *Dir) copyTree(from, to string) error {
	info, err := d.root.Stat(from)
	if err != nil {
		return err
	}
	d.willChange(to)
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

func (d *Dir) copyDir(from, to string) error {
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

func (d *Dir) copyFile(from, to string) error {
	src, err := d.root.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := d.root.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(CopySparse(dst, src), dst.Close())
}

// CopySparse leaves holes for blocks of zeros, which are most of a WAL file.
func CopySparse(dst *os.File, src io.Reader) error {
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
