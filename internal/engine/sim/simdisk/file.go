package simdisk

import (
	"io"
	"io/fs"
	"os"
	"syscall"
)

// A File is an open file. Reads go straight to OS, and changes through its methods.
type File struct {
	OS *os.File
	FD int

	disk    *Disk
	inode   *inode // nil if the file is read-only
	appends bool
}

// Open opens name, and calls the result shown.
func (d *Disk) Open(name, shown string, flag int, perm fs.FileMode) (*File, error) {
	if flag&os.O_CREATE != 0 {
		if err := d.refuseNew(name); err != nil {
			return nil, err
		}
	}
	fd, err := syscall.Open(d.real(name), flag|syscall.O_CLOEXEC|syscall.O_NOFOLLOW, uint32(perm.Perm()))
	if err != nil {
		return nil, err
	}
	f := &File{OS: os.NewFile(uintptr(fd), shown), FD: fd, disk: d, appends: flag&os.O_APPEND != 0}
	if flag&(os.O_WRONLY|os.O_RDWR) != 0 {
		f.inode = d.track(fd, name)
	}
	if f.inode != nil && flag&os.O_TRUNC != 0 {
		f.inode.resized(0)
	}
	return f, nil
}

// Write writes at off, or at the file's own offset if off is negative.
func (f *File) Write(b []byte, off int64) (n int, err error) {
	if err := f.disk.refusal(true); err != nil {
		return 0, err
	}
	if f.inode != nil {
		at := off
		if f.appends {
			at, err = f.OS.Seek(0, io.SeekEnd)
		} else if off < 0 {
			at, err = f.OS.Seek(0, io.SeekCurrent)
		}
		if err == nil {
			err = f.inode.save(at, len(b))
		}
		if err != nil {
			return 0, bare(err)
		}
	}
	if off < 0 {
		n, err = f.OS.Write(b)
	} else {
		n, err = f.OS.WriteAt(b, off)
	}
	return n, bare(err)
}

// Truncate sets the file's size. Like every change of metadata, it is durable at once.
func (f *File) Truncate(size int64) error {
	if err := f.disk.refusal(false); err != nil {
		return err
	}
	if err := f.OS.Truncate(size); err != nil {
		return bare(err)
	}
	if f.inode != nil {
		f.inode.resized(size)
	}
	return nil
}

// Sync makes every write to the file durable, through whichever descriptor it came.
func (f *File) Sync() error {
	if err := f.disk.refusal(false); err != nil {
		return err
	}
	node := f.inode
	if node == nil {
		node = f.disk.find(inodeNumber(f.FD))
	}
	if node != nil {
		node.commit()
	}
	return nil
}

// Close releases the file and its locks, even if a mapping outlives it.
func (f *File) Close() error {
	_ = syscall.Flock(f.FD, syscall.LOCK_UN) // fails only where there is no lock to release
	if f.inode != nil {
		f.inode.writers--
		f.disk.forgetClean()
	}
	return bare(f.OS.Close())
}

// OpenNull opens the null device, the one file that all hosts share with the machine.
func OpenNull(flag int) (*File, error) {
	fd, err := syscall.Open(os.DevNull, flag&(os.O_WRONLY|os.O_RDWR)|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return &File{OS: os.NewFile(uintptr(fd), os.DevNull), FD: fd, disk: New("")}, nil
}
