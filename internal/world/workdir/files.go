package workdir

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine/machine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// Preload writes a file that Generate never replaces, and the directories on the way. One that begins with "#!" may be run.
func (d *Dir) Preload(name string, data []byte) error {
	return d.onFile("write", name, func(name string) error {
		d.preloaded[name] = true
		if err := d.writeAll(name, data); err != nil || !bytes.HasPrefix(data, []byte("#!")) {
			return err
		}
		return d.root.Chmod(name, fileMode|0o111)
	})
}

// WriteFile writes a file in a directory that exists.
func (d *Dir) WriteFile(name string, data []byte) error {
	return d.onFile("write", name, func(name string) error {
		d.willChange(name)
		return d.root.WriteFile(name, data, fileMode)
	})
}

// Edit passes a file that exists to change, open for reading and writing.
func (d *Dir) Edit(name string, change func(*os.File) error) error {
	return d.onFile("change", name, func(name string) error {
		d.willChange(name)
		file, err := d.root.OpenFile(name, os.O_RDWR, 0)
		if err != nil {
			return err
		}
		return errors.Join(change(file), file.Close())
	})
}

// ReadFile returns what a file holds.
func (d *Dir) ReadFile(name string) (data []byte, err error) {
	err = d.onFile("read", name, func(name string) (err error) {
		data, err = d.root.ReadFile(name)
		return err
	})
	return data, err
}

// Stat returns the mode of a file, and fails if it does not exist.
func (d *Dir) Stat(name string) (mode fs.FileMode, err error) {
	err = d.onFile("stat", name, func(name string) error {
		info, err := d.root.Stat(name)
		if err == nil {
			mode = info.Mode()
		}
		return err
	})
	return mode, err
}

// Mkdir makes a directory and those above it.
func (d *Dir) Mkdir(name string) error {
	return d.onFile("mkdir", name, func(name string) error {
		d.willChange(name)
		return d.root.MkdirAll(name, dirMode)
	})
}

// Chmod sets the permissions of a file.
func (d *Dir) Chmod(name string, mode fs.FileMode) error {
	if path.Clean(name) == "." {
		return outcome.Badf("the work directory itself cannot be changed; name something inside it")
	}
	return d.onFile("chmod", name, func(name string) error {
		d.willChange(name)
		delete(d.lifted, name)
		return d.root.Chmod(name, mode.Perm())
	})
}

// Remove deletes a file, or a directory with all that it holds, if it exists.
func (d *Dir) Remove(name string) error {
	if err := d.movable(name); err != nil {
		return err
	}
	return d.onFile("remove", name, func(name string) error {
		d.willChange(name)
		return d.root.RemoveAll(name)
	})
}

// Rename moves a file or directory to the name to, or into it if that is a directory.
func (d *Dir) Rename(from, to string) error {
	if err := d.movable(from); err != nil {
		return err
	}
	return d.onFiles("move", from, to, d.rename)
}

// Copy copies a file or directory to the name to, or into it if that is a directory.
func (d *Dir) Copy(from, to string) error { return d.onFiles("copy", from, to, d.copyTree) }

func (d *Dir) movable(name string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	name = path.Clean(name)
	if name == "." || slices.ContainsFunc(d.hosts, func(host hostRoot) bool { return host.name == name }) {
		return outcome.Badf("%s is the root of a host or of the world; name something inside it", name)
	}
	return nil
}

// Has reports whether a file exists.
func (d *Dir) Has(name string) bool {
	_, err := d.Stat(name)
	return err == nil
}

// Generate writes a file and its directories, unless the scenario brought its own.
func (d *Dir) Generate(name string, data []byte) error {
	return d.onFile("write", name, func(name string) error {
		if d.preloaded[name] {
			if _, err := d.root.Stat(name); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			delete(d.preloaded, name)
		}
		return d.writeAll(name, data)
	})
}

func (d *Dir) onFile(verb, name string, op func(name string) error) error {
	name, err := localName(name)
	if err != nil {
		return err
	}
	return fileError(verb+" "+name, d.override(func() error { return op(name) }, name))
}

func (d *Dir) onFiles(verb, from, to string, op func(from, to string) error) error {
	from, err := localName(from)
	if err != nil {
		return err
	}
	if to, err = localName(to); err != nil {
		return err
	}
	if mode, err := d.Stat(to); err == nil && mode.IsDir() {
		to = path.Join(to, path.Base(from))
	}
	if within(to, from) {
		return outcome.Badf("cannot %s %s into itself", verb, from)
	}
	return fileError(verb+" "+from+" to "+to, d.override(func() error { return op(from, to) }, from, to))
}

func localName(name string) (string, error) {
	clean := path.Clean(name)
	if name == "" || !fs.ValidPath(clean) {
		return "", outcome.Badf("%q is not inside the work directory; write a host's file as HOST/PATH, such as n1/etc/hosts", name)
	}
	return clean, nil
}

// fileError tells what the scenario's files explain from trouble with the machine.
func fileError(doing string, err error) error {
	if err == nil {
		return nil
	}
	err = withoutPath(err)
	for _, refusal := range []error{fs.ErrNotExist, fs.ErrExist, syscall.ENOTDIR, syscall.EISDIR} {
		if errors.Is(err, refusal) {
			return outcome.Failf("%s: %w", doing, err)
		}
	}
	if errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.EINVAL) {
		return outcome.Badf("%s: %w", doing, err)
	}
	return outcome.Harnessf("%s: %w", doing, machine.Blame(err))
}

// withoutPath strips the paths from a file error, since they may be the machine's.
func withoutPath(err error) error {
	var (
		path *fs.PathError
		link *os.LinkError
	)
	switch {
	case errors.As(err, &path):
		return withoutPath(path.Err)
	case errors.As(err, &link):
		return withoutPath(link.Err)
	}
	return err
}

// ReadAt passes an open file to read, for one that is too large to read whole. It returns read's error as it is.
func (d *Dir) ReadAt(name string, read func(io.ReaderAt) error) error {
	var file *os.File
	err := d.onFile("read", name, func(name string) (err error) {
		file, err = d.root.Open(name)
		return err
	})
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}
