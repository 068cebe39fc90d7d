package simdisk

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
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

	size       int64 // as written
	syncedSize int64
	old        map[int64][]byte // the synced content of each changed sector; nil for zeros
	dirtySince time.Time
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
func (d *Disk) track(fd int, name string) *inode {
	var stat syscall.Stat_t
	if syscall.Fstat(fd, &stat) != nil {
		return nil
	}
	node := d.find(stat.Ino)
	if node == nil {
		own, err := syscall.Open(d.real(name), os.O_RDWR|syscall.O_CLOEXEC, 0)
		if err != nil {
			return nil
		}
		node = &inode{number: stat.Ino, fd: own, size: stat.Size, syncedSize: stat.Size, old: map[int64][]byte{}}
		d.inodes = append(d.inodes, node)
	}
	node.writers++
	return node
}

func (d *Disk) forgetClean() {
	d.inodes = slices.DeleteFunc(d.inodes, func(node *inode) bool {
		if node.age(); node.writers > 0 || len(node.old) > 0 {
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
}

func (node *inode) commit() {
	clear(node.old)
	node.syncedSize = node.size
}

// save keeps the sectors that a write is about to change.
func (node *inode) save(off int64, length int) error {
	if length == 0 {
		return nil
	}
	if node.age(); len(node.old) == 0 {
		node.dirtySince = time.Now()
	}
	end := off + int64(length)
	var zeros [sectorSize]byte
	var buf [8 * sectorSize]byte
	for start := off / sectorSize * sectorSize; start < end; start += int64(len(buf)) {
		chunk := buf[:min(int64(len(buf)), (end-start+sectorSize-1)/sectorSize*sectorSize)]
		n, err := syscall.Pread(node.fd, chunk, start)
		if err != nil {
			return err
		}
		clear(chunk[n:])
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
	node.size = max(node.size, end)
	return nil
}

func (node *inode) resized(size int64) {
	node.size, node.syncedSize = size, size
	for at, sector := range node.old {
		switch {
		case at >= size:
			delete(node.old, at)
		case sector != nil && at+sectorSize > size:
			clear(sector[size-at:])
		}
	}
}

// Flush makes every write durable, as an orderly shutdown does.
func (d *Disk) Flush() {
	for _, node := range d.inodes {
		node.commit()
	}
	d.forgetClean()
}

// LosePower undoes some of the writes that were not synced. Each file loses all
// of them, keeps all, or is torn: it then keeps each sector or not by a coin toss.
func (d *Disk) LosePower(r *rand.Rand) error {
	var errs []error
	for _, node := range d.inodes {
		if node.age(); len(node.old) > 0 {
			errs = append(errs, node.undo(r))
		}
	}
	d.Flush()
	return errors.Join(errs...)
}

func (node *inode) undo(r *rand.Rand) error {
	chanceKept := [...]float64{0, 0.5, 1}[r.IntN(3)]
	size := node.syncedSize
	for _, at := range slices.Sorted(maps.Keys(node.old)) {
		if r.Float64() < chanceKept {
			size = max(size, min(at+sectorSize, node.size))
			continue
		}
		sector := node.old[at]
		if sector == nil {
			sector = make([]byte, sectorSize)
		}
		if _, err := syscall.Pwrite(node.fd, sector, at); err != nil {
			return err
		}
	}
	node.size = size
	return syscall.Ftruncate(node.fd, size)
}
