package simdisk

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

// maxChanges bounds the files that a disk holds open for the sake of a power loss.
// Beyond it the oldest change becomes durable, as when a journal is full.
const maxChanges = 100

// A change is a creation, a removal or a rename that is not durable yet.
type change struct {
	from, to string // real paths; a creation has no from, and a removal no to
	at       time.Time
	syncedBy []uint64 // the inodes whose sync makes it durable
	// lost is the file that was removed or replaced, if any. While it is open its
	// content stays, and no other file gets its number.
	lost *os.File
}

// note records a change that has just been made.
func (d *Disk) note(c change) error {
	var syncedBy []string
	for _, file := range c.paths() {
		syncedBy = append(syncedBy, path.Dir(file))
	}
	if c.from == "" {
		syncedBy = append(syncedBy, c.to)
	}
	for _, file := range syncedBy {
		var stat syscall.Stat_t
		if err := syscall.Stat(file, &stat); err != nil {
			return bare(err)
		}
		c.syncedBy = append(c.syncedBy, stat.Ino)
	}
	c.at = time.Now()
	d.changes = append(d.changes, c)
	d.ageNames()
	return nil
}

// unlink records the change that act makes, which takes its name from the file victim, if that exists.
func (d *Disk) unlink(c change, victim string, act func() error) error {
	fd, openErr := syscall.Open(victim, os.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NOFOLLOW, 0)
	unreadable := errors.Is(openErr, syscall.EACCES)
	switch {
	case openErr == nil:
		c.lost = os.NewFile(uintptr(fd), victim)
	case !unreadable && !errors.Is(openErr, syscall.ENOENT):
		return bare(openErr)
	}
	if err := act(); err != nil {
		c.release()
		return bare(err)
	}
	err := d.note(c)
	if unreadable { // nothing could bring it back
		d.settleNames(victim)
	}
	return err
}

func (c change) paths() []string {
	return slices.DeleteFunc([]string{c.from, c.to}, func(file string) bool { return file == "" })
}

// touches reports whether the change is to a file, or to something above or beneath it.
func (c change) touches(file string) bool {
	within := func(name, dir string) bool { return dir != "" && strings.HasPrefix(name+"/", dir+"/") }
	return within(c.from, file) || within(file, c.from) || within(c.to, file) || within(file, c.to)
}

func (c change) release() {
	if c.lost != nil {
		_ = c.lost.Close() // it was only read
	}
}

// commitNames makes durable the changes that pick accepts, and the earlier ones that
// they rest on. So what is left can always be undone, newest first.
func (d *Disk) commitNames(pick func(i int, c change) bool) {
	var needed []string
	for i := len(d.changes) - 1; i >= 0; i-- {
		c := d.changes[i]
		if pick(i, c) || slices.ContainsFunc(needed, c.touches) {
			needed = append(needed, c.paths()...)
			c.release()
			d.changes = slices.Delete(d.changes, i, i+1)
		}
	}
}

func (d *Disk) ageNames() {
	excess := len(d.changes) - maxChanges
	d.commitNames(func(i int, c change) bool { return i < excess || time.Since(c.at) >= writeback })
}

func (d *Disk) syncNames(inode uint64) {
	d.commitNames(func(_ int, c change) bool {
		return slices.Contains(c.syncedBy, inode) || time.Since(c.at) >= writeback
	})
}

func (d *Disk) settleNames(file string) {
	d.commitNames(func(_ int, c change) bool { return c.touches(file) })
}

// undoNames undoes the changes after the first few.
func (d *Disk) undoNames(kept int) error {
	for _, c := range slices.Backward(d.changes[kept:]) {
		var err error
		switch {
		case c.from == "":
			err = os.Remove(c.to)
		case c.to != "":
			err = os.Rename(c.to, c.from)
		}
		if err == nil && c.lost != nil {
			err = restore(c.lost)
		}
		if err != nil {
			return bare(err)
		}
	}
	return nil
}

// restore puts a copy of a file, or an empty directory, under the name that it had.
func restore(lost *os.File) (err error) {
	info, err := lost.Stat()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.Chmod(lost.Name(), info.Mode().Perm())) }()
	if info.IsDir() {
		return os.Mkdir(lost.Name(), fs.ModePerm)
	}
	file, err := os.Create(lost.Name())
	if err != nil {
		return err
	}
	err = eachExtent(int(lost.Fd()), 0, info.Size(), func(off int64, data []byte) error {
		_, err := file.WriteAt(data, off)
		return err
	})
	return errors.Join(err, file.Truncate(info.Size()), file.Close())
}
