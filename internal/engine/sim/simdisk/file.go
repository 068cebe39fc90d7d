package simdisk

import (
	"io"
	"io/fs"
	"os"
	"syscall"
)

// maxFileSize is below that of every file system, so that none of them decides.
const maxFileSize = 1 << 40

// plainFlags are those that the real file is opened with. The others are simulated,
// or mean something else on each file system.
const plainFlags = syscall.O_ACCMODE | os.O_CREATE | os.O_EXCL | os.O_APPEND | syscall.O_DIRECTORY

// A File is an open file. Reads go straight to OS, and changes through its methods.
type File struct {
	OS *os.File
	FD int
	// Synchronous says that it was opened with O_SYNC or O_DSYNC. The caller then syncs after each write.
	Synchronous bool

	disk    *Disk
	inode   *inode // nil if the file is read-only
	appends bool
}

// Open opens name, and calls the result shown.
func (d *Disk) Open(name, shown string, flag int, perm fs.FileMode) (*File, error) {
	isNew := false
	if flag&os.O_CREATE != 0 {
		if err := d.refuseNew(name); err != nil {
			return nil, err
		}
		_, err := d.Stat(name)
		isNew = err != nil
	}
	fd, err := syscall.Open(d.real(name), flag&plainFlags|syscall.O_CLOEXEC|syscall.O_NOFOLLOW, uint32(perm.Perm()))
	if err != nil {
		return nil, bare(err)
	}
	f := &File{
		OS: os.NewFile(uintptr(fd), shown), FD: fd, Synchronous: flag&(os.O_SYNC|syscall.O_DSYNC) != 0,
		disk: d, appends: flag&os.O_APPEND != 0,
	}
	if isNew {
		err = d.note(change{to: d.real(name)})
	}
	if err == nil && flag&(os.O_WRONLY|os.O_RDWR) != 0 {
		f.inode, err = d.track(fd, name)
		if err == nil && flag&os.O_TRUNC != 0 && !isNew {
			err = f.resize(0)
		}
	}
	if err != nil {
		_ = f.Close() // the first error says more
		return nil, err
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
		if err == nil && at > maxFileSize-int64(len(b)) {
			return 0, syscall.EFBIG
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

// Truncate sets the file's size.
func (f *File) Truncate(size int64) error {
	if err := f.disk.refusal(false); err != nil {
		return err
	}
	switch {
	case size < 0:
		return syscall.EINVAL
	case size > maxFileSize:
		return syscall.EFBIG
	}
	return f.resize(size)
}

func (f *File) resize(size int64) error {
	if f.inode == nil {
		return bare(f.OS.Truncate(size))
	}
	return bare(f.inode.resize(size))
}

// Sync makes a file's writes and length durable, through whichever descriptor they
// came, and its creation. For a directory it does so for the names in it.
func (f *File) Sync() error {
	if err := f.disk.refusal(false); err != nil {
		return err
	}
	number := f.number()
	if node := f.disk.find(number); node != nil {
		node.commit()
	}
	f.disk.syncNames(number)
	return nil
}

// Unsynced returns how many bytes a sync would write, in whole sectors.
func (f *File) Unsynced() int64 {
	node := f.disk.find(f.number())
	if node == nil {
		return 0
	}
	node.age()
	return int64(len(node.old)) * sectorSize
}

func (f *File) number() uint64 {
	if f.inode != nil {
		return f.inode.number
	}
	return inodeNumber(f.FD)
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
		return nil, bare(err)
	}
	return &File{OS: os.NewFile(uintptr(fd), os.DevNull), FD: fd, disk: New("")}, nil
}
