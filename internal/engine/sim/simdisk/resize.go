package simdisk

import (
	"bytes"
	"errors"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A resize is a truncation or a preallocation that is not synced.
type resize struct {
	at     time.Time
	before int64    // the length that it replaced
	cut    []extent // the synced content that it dropped, without blocks of zeros
}

type extent struct {
	off  int64
	data []byte
}

// resize sets the file's length, and keeps what it takes to undo that.
func (node *inode) resize(size int64) error {
	node.refresh()
	node.age()
	r := resize{at: time.Now(), before: node.syncedSize}
	err := eachExtent(node.fd, size, node.syncedSize, func(off int64, data []byte) error {
		r.cut = append(r.cut, extent{off, bytes.Clone(data)})
		return nil
	})
	if err != nil {
		return err
	}
	if err := syscall.Ftruncate(node.fd, size); err != nil {
		return err
	}
	// Where a write was not synced, the older content goes on top of what was just read.
	for at, sector := range node.old {
		from, to := max(at, size), min(at+sectorSize, node.syncedSize)
		if from < to {
			r.cut = append(r.cut, extent{from, bytes.Clone(orZeros(sector)[from-at : to-at])})
		}
		switch {
		case at >= size:
			delete(node.old, at)
		case sector != nil && at+sectorSize > size:
			clear(sector[size-at:])
		}
	}
	node.size, node.syncedSize, node.resizes = size, size, append(node.resizes, r)
	node.blankFrom = min(node.blankFrom, size)
	return nil
}

func orZeros(sector []byte) []byte {
	if sector == nil {
		return make([]byte, sectorSize)
	}
	return sector
}

// undoResizes undoes every write that was not synced, and the resizes after the first few.
func (node *inode) undoResizes(kept int) error {
	if err := node.undo(func() bool { return false }); err != nil {
		return err
	}
	for _, r := range slices.Backward(node.resizes[kept:]) {
		if err := syscall.Ftruncate(node.fd, r.before); err != nil {
			return err
		}
		for _, e := range r.cut {
			if _, err := syscall.Pwrite(node.fd, e.data, e.off); err != nil {
				return err
			}
		}
		node.size, node.blankFrom = r.before, r.before
	}
	return nil
}

// eachExtent visits the parts of a file between two offsets that may hold more than
// zeros. It does not read holes, which are most of a WAL file.
func eachExtent(fd int, from, to int64, visit func(off int64, data []byte) error) error {
	if from >= to {
		return nil
	}
	const blockSize = 16 << 10
	block := make([]byte, blockSize)
	for {
		next, err := syscall.Seek(fd, from, unix.SEEK_DATA)
		switch {
		case errors.Is(err, syscall.ENXIO):
			return nil
		case err == nil: // a file system that knows no holes is read in full
			from = next
		}
		if from >= to {
			return nil
		}
		n, err := syscall.Pread(fd, block[:min(blockSize, to-from)], from)
		if err != nil || n == 0 {
			return err
		}
		if data := bytes.TrimRight(block[:n], "\x00"); len(data) > 0 {
			if err := visit(from, data); err != nil {
				return err
			}
		}
		from += int64(n)
	}
}
