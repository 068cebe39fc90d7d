package world

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"syscall"
)

// Preload writes a file that generated ones, such as /etc/hosts or a
// certificate, never replace. It makes the directories on the way.
//
// Here and in the other file methods a name is relative to the work directory,
// so that "n1/etc/hosts" is /etc/hosts on n1. File modes bind only the hosts'
// programs, never these methods.
func (w *World) Preload(name string, data []byte) error {
	return w.onFile("write", name, func(d *workDir, name string) error {
		d.preloaded[name] = true
		return d.writeAll(name, data)
	})
}

// WriteFile writes a file in a directory that exists.
func (w *World) WriteFile(name string, data []byte) error {
	return w.onFile("write", name, func(d *workDir, name string) error { return d.root.WriteFile(name, data, fileMode) })
}

// ReadFile returns what a file holds.
func (w *World) ReadFile(name string) (data []byte, err error) {
	err = w.onFile("read", name, func(d *workDir, name string) (err error) {
		data, err = d.root.ReadFile(name)
		return err
	})
	return data, err
}

// Stat returns the mode of a file, and fails if it does not exist.
func (w *World) Stat(name string) (mode fs.FileMode, err error) {
	err = w.onFile("stat", name, func(d *workDir, name string) error {
		info, err := d.root.Stat(name)
		if err == nil {
			mode = info.Mode()
		}
		return err
	})
	return mode, err
}

// Mkdir makes a directory and those above it.
func (w *World) Mkdir(name string) error {
	return w.onFile("mkdir", name, func(d *workDir, name string) error { return d.root.MkdirAll(name, dirMode) })
}

// Chmod sets the permissions of a file.
func (w *World) Chmod(name string, mode fs.FileMode) error {
	if path.Clean(name) == "." {
		return badf("the work directory itself cannot be changed; name something inside it")
	}
	return w.onFile("chmod", name, func(d *workDir, name string) error {
		delete(d.lifted, name)
		return d.root.Chmod(name, mode.Perm())
	})
}

// Remove deletes a file, or a directory with all that it holds, if it exists.
func (w *World) Remove(name string) error {
	if err := w.movable(name); err != nil {
		return err
	}
	return w.onFile("remove", name, func(d *workDir, name string) error { return d.root.RemoveAll(name) })
}

// Rename moves a file or directory to the name to, or into it if that is a directory.
func (w *World) Rename(from, to string) error {
	if err := w.movable(from); err != nil {
		return err
	}
	return w.onFiles("move", from, to, (*workDir).rename)
}

// Copy copies a file or directory to the name to, or into it if that is a directory.
func (w *World) Copy(from, to string) error { return w.onFiles("copy", from, to, (*workDir).copyTree) }

func (w *World) movable(name string) error {
	if name = path.Clean(name); name == "." || slices.Contains(w.Hosts(), name) {
		return badf("%s is the root of a host or of the world; name something inside it", name)
	}
	return nil
}

func (w *World) has(name string) bool {
	_, err := w.Stat(name)
	return err == nil
}

// generate writes a file and its directories, unless the scenario brought its own.
func (w *World) generate(name string, data []byte) error {
	return w.onFile("write", name, func(d *workDir, name string) error {
		if d.preloaded[name] {
			if _, err := d.root.Stat(name); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			delete(d.preloaded, name)
		}
		return d.writeAll(name, data)
	})
}

func (w *World) onFile(verb, name string, op func(d *workDir, name string) error) error {
	name, err := localName(name)
	if err != nil {
		return err
	}
	return fileError(verb+" "+name, w.files.override(func() error { return op(w.files, name) }, name))
}

func (w *World) onFiles(verb, from, to string, op func(d *workDir, from, to string) error) error {
	from, err := localName(from)
	if err != nil {
		return err
	}
	if to, err = localName(to); err != nil {
		return err
	}
	if mode, err := w.Stat(to); err == nil && mode.IsDir() {
		to = path.Join(to, path.Base(from))
	}
	if within(to, from) {
		return badf("cannot %s %s into itself", verb, from)
	}
	return fileError(verb+" "+from+" to "+to, w.files.override(func() error { return op(w.files, from, to) }, from, to))
}

func localName(name string) (string, error) {
	clean := path.Clean(name)
	if name == "" || !fs.ValidPath(clean) {
		return "", badf("%q is not inside the work directory; write a host's file as HOST/PATH, such as n1/etc/hosts", name)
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
			return failf("%s: %w", doing, err)
		}
	}
	if errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.EINVAL) {
		return badf("%s: %w", doing, err)
	}
	return harnessf("%s: %w", doing, err)
}
