// Package simdisk is one host's disk: real files beneath a root directory, with
// faults, and with undo logs of the writes, lengths and names that were not synced.
// It knows nothing of processes or of the overlay.
//
// It is not safe for concurrent use. No method blocks.
package simdisk

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/machine"
)

// A Disk takes absolute paths on its host, and never follows one out of its
// root, which must hold no links. Its errors are bare: callers add the path as
// their process spelled it. One that the real machine is to blame for is a
// *machine.Fault.
type Disk struct {
	// Condition is the fault that the disk suffers.
	Condition engine.Disk

	root    string
	inodes  []*inode // those that are open for writing or not synced
	changes []change // of names, that are not synced; oldest first
}

// New returns the disk whose files are beneath the directory root.
func New(root string) *Disk { return &Disk{root: root} }

func (d *Disk) real(name string) string { return d.root + path.Clean("/"+name) }

// bare takes the real path out of an error.
func bare(err error) error {
	var errno syscall.Errno
	if errors.As(err, &errno) {
		return machine.Blame(errno)
	}
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}

// refusal is the error for a change to the disk.
func (d *Disk) refusal(needsSpace bool) error {
	switch {
	case d.Condition.Failing:
		return syscall.EIO
	case d.Condition.Full && needsSpace:
		return syscall.ENOSPC
	}
	return nil
}

// refuseNew is the error for making name, if it does not exist.
func (d *Disk) refuseNew(name string) error {
	refusal := d.refusal(true)
	if refusal == nil {
		return nil
	}
	if _, err := d.Stat(name); err == nil {
		return nil
	}
	return refusal
}

// Stat describes a file.
func (d *Disk) Stat(name string) (fs.FileInfo, error) {
	info, err := os.Stat(d.real(name))
	return info, bare(err)
}

// Mkdir makes a directory.
func (d *Disk) Mkdir(name string, perm fs.FileMode) error {
	if err := d.refuseNew(name); err != nil {
		return err
	}
	if err := os.Mkdir(d.real(name), perm.Perm()); err != nil {
		return bare(err)
	}
	return d.note(change{to: d.real(name)})
}

// Remove removes a file or an empty directory or, with all set, a whole tree.
func (d *Disk) Remove(name string, all bool) error {
	if err := d.refusal(false); err != nil {
		return err
	}
	switch {
	case d.isRoot(name):
		return syscall.EBUSY
	case all:
		return d.removeTree(d.real(name))
	}
	return d.remove(d.real(name))
}

func (d *Disk) remove(file string) error {
	return d.unlink(change{from: file}, file, func() error { return os.Remove(file) })
}

// removeTree goes by the order of names, and on past what it cannot remove.
func (d *Disk) removeTree(file string) error {
	err := d.remove(file)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	entries, listErr := os.ReadDir(file)
	if errors.Is(listErr, syscall.ENOTDIR) {
		return err
	}
	err = bare(listErr)
	for _, entry := range entries {
		err = cmp.Or(err, d.removeTree(path.Join(file, entry.Name())))
	}
	if err != nil {
		return err
	}
	return d.remove(file)
}

// Rename moves a file or a directory.
func (d *Disk) Rename(from, to string) error {
	if err := d.refusal(false); err != nil {
		return err
	}
	if d.isRoot(from) || d.isRoot(to) {
		return syscall.EBUSY
	}
	from, to = d.real(from), d.real(to)
	if from == to {
		return bare(os.Rename(from, to))
	}
	return d.unlink(change{from: from, to: to}, to, func() error { return os.Rename(from, to) })
}

// Chmod sets a file's permissions. They are durable at once, and so are the names
// that they could keep a power loss from undoing.
func (d *Disk) Chmod(name string, mode fs.FileMode) error {
	d.settleNames(d.real(name))
	return bare(os.Chmod(d.real(name), mode.Perm()))
}

func (d *Disk) isRoot(name string) bool { return d.real(name) == d.real("/") }
