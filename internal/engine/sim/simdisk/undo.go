package simdisk

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	sectorSize = 512
	// writeback is how long Linux leaves a write in memory when nobody syncs it.
	writeback = 30 * time.Second
)

// An inode holds what it takes to undo a file's unsynced writes.
type inode struct {
	number  uint64
	fd      int // a descriptor of its own, which holds no lock and pins the number
	writers int
	stale   bool // the file was changed from outside, so its size must be read again

	size       int64            // as written
	syncedSize int64            // as synced, or as last set
	blankFrom  int64            // from here on it holds only zeros, which need not be read
	old        map[int64][]byte // the synced content of each changed sector; nil for zeros
	dirtySince time.Time
	resizes    []resize // since the last sync, oldest first
}

func inodeNumber(fd int) uint64 {
	var stat syscall.Stat_t
	if syscall.Fstat(fd, &stat) != nil {
		return 0
	}
	return stat.Ino
}

func (d *Disk) find(number uint64) *inode {
	for _, node := range d.inodes {
		if node.number == number {
			return node
		}
	}
	return nil
}

// track returns nil for a file that cannot be read back. Writes to it are never lost.
func (d *Disk) track(fd int, name string) (*inode, error) {
	var stat syscall.Stat_t
	if err := syscall.Fstat(fd, &stat); err != nil {
		return nil, bare(err)
	}
	node := d.find(stat.Ino)
	if node == nil {
		own, err := syscall.Open(d.real(name), os.O_RDWR|syscall.O_CLOEXEC, 0)
		if errors.Is(err, syscall.EACCES) {
			return nil, nil
		} else if err != nil {
			return nil, bare(err)
		}
		node = &inode{number: stat.Ino, fd: own, size: stat.Size, syncedSize: stat.Size, blankFrom: stat.Size, old: map[int64][]byte{}}
		d.inodes = append(d.inodes, node)
	}
	node.writers++
	return node, nil
}

func (d *Disk) forgetClean() {
	d.inodes = slices.DeleteFunc(d.inodes, func(node *inode) bool {
		node.age()
		if node.writers > 0 || len(node.old) > 0 || len(node.resizes) > 0 {
			return false
		}
		_ = syscall.Close(node.fd) // nothing is buffered
		return true
	})
}

// age commits the writes that the kernel would have flushed by now.
func (node *inode) age() {
	if len(node.old) > 0 && time.Since(node.dirtySince) >= writeback {
		node.commit()
	}
	node.resizes = slices.DeleteFunc(node.resizes, func(r resize) bool { return time.Since(r.at) >= writeback })
}

func (node *inode) commit() {
	clear(node.old)
	node.syncedSize, node.resizes = node.size, nil
}

func (node *inode) refresh() {
	var stat syscall.Stat_t
	if node.stale && syscall.Fstat(node.fd, &stat) == nil {
		node.size, node.syncedSize, node.blankFrom, node.stale = stat.Size, stat.Size, stat.Size, false
	}
}

// save keeps the sectors that a write is about to change.
func (node *inode) save(off int64, length int) error {
	if length == 0 {
		return nil
	}
	node.refresh()
	node.age()
	if len(node.old) == 0 {
		node.dirtySince = time.Now()
	}
	end := off + int64(length)
	var zeros [sectorSize]byte
	var buf [8 * sectorSize]byte
	for start := off / sectorSize * sectorSize; start < end; start += int64(len(buf)) {
		chunk := buf[:min(int64(len(buf)), (end-start+sectorSize-1)/sectorSize*sectorSize)]
		if err := node.read(chunk, start); err != nil {
			return err
		}
		for i := 0; i < len(chunk); i += sectorSize {
			at, sector := start+int64(i), chunk[i:i+sectorSize]
			if _, saved := node.old[at]; saved {
				continue
			}
			if node.old[at] = nil; !bytes.Equal(sector, zeros[:]) {
				node.old[at] = bytes.Clone(sector)
			}
		}
	}
	node.size, node.blankFrom = max(node.size, end), max(node.blankFrom, end)
	return nil
}

// read fills chunk from the file, and with zeros past its end.
func (node *inode) read(chunk []byte, at int64) (err error) {
	n := 0
	if at < node.blankFrom {
		if n, err = syscall.Pread(node.fd, chunk[:min(int64(len(chunk)), node.blankFrom-at)], at); err != nil {
			return err
		}
	}
	clear(chunk[n:])
	return nil
}

// undo gives back the synced content of each changed sector that keep refuses.
func (node *inode) undo(keep func() bool) error {
	size := node.syncedSize
	for _, at := range slices.Sorted(maps.Keys(node.old)) {
		if keep() {
			size = max(size, min(at+sectorSize, node.size))
			continue
		}
		if _, err := syscall.Pwrite(node.fd, orZeros(node.old[at]), at); err != nil {
			return err
		}
	}
	node.size, node.blankFrom = size, size
	return syscall.Ftruncate(node.fd, size)
}
