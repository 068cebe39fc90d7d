package etcddata

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
)

// The bbolt library cannot open a file that a running etcd has locked, and a copy costs
// 16 MB or more. So this file walks the pages itself, and reads only those that it needs.

const (
	pageHeader   = 16
	elementSize  = 16
	bucketHeader = 16
	branchPage   = 1
	leafPage     = 2
	maxPageSize  = 64 << 10
	maxDepth     = 32
)

var errDamaged = errors.New("the database is damaged")

// A bolt is one committed transaction of a bbolt file.
type bolt struct {
	file                  io.ReaderAt
	pageSize, root, pages uint64
	txid                  uint64
}

// openBolt takes the newer of the two meta pages.
func openBolt(file io.ReaderAt) (bolt, error) {
	first, ok := readMeta(file, 0)
	for at := uint64(4 << 10); at <= maxPageSize; at *= 2 {
		if second, valid := readMeta(file, at); valid && second.pageSize == at {
			if !ok || second.txid > first.txid {
				return second, nil
			}
			break
		}
	}
	if !ok {
		return bolt{}, errDamaged
	}
	return first, nil
}

func readMeta(file io.ReaderAt, at uint64) (db bolt, valid bool) {
	var meta [64]byte
	if _, err := file.ReadAt(meta[:], int64(at+pageHeader)); err != nil {
		return bolt{}, false
	}
	sum := fnv.New64a()
	_, _ = sum.Write(meta[:56])
	db = bolt{file: file, pageSize: u32(meta[8:]), root: u64(meta[16:]), pages: u64(meta[40:]), txid: u64(meta[48:])}
	return db, sum.Sum64() == u64(meta[56:]) && db.pageSize >= pageHeader && db.pageSize <= maxPageSize
}

func u16(b []byte) uint64 { return uint64(binary.LittleEndian.Uint16(b)) }
func u32(b []byte) uint64 { return uint64(binary.LittleEndian.Uint32(b)) }
func u64(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// eachBucket passes the pairs of each bucket, in order, to the function that choose returns for it, if any.
func (db bolt) eachBucket(choose func(bucket string) func(key, value []byte)) error {
	return db.walk(db.root, 0, func(name, bucket []byte) error {
		take := choose(string(name))
		if take == nil {
			return nil
		}
		if len(bucket) < bucketHeader {
			return errDamaged
		}
		visit := func(key, value []byte) error {
			take(key, value)
			return nil
		}
		if root := u64(bucket); root != 0 {
			return db.walk(root, 0, visit)
		}
		return db.walkPage(bucket[bucketHeader:], 0, visit) // a small bucket holds its one page
	})
}

func (db bolt) walk(id uint64, depth int, visit func(key, value []byte) error) error {
	page := make([]byte, db.pageSize)
	if _, err := db.file.ReadAt(page, int64(id*db.pageSize)); err != nil || u64(page) != id || depth > maxDepth {
		return errDamaged
	}
	if overflow := u32(page[12:]); overflow > 0 {
		// The file must have the page's last byte, before so much memory is taken.
		if _, err := db.file.ReadAt(page[:1], int64((id+overflow+1)*db.pageSize-1)); err != nil || id+overflow >= db.pages {
			return errDamaged
		}
		page = make([]byte, (overflow+1)*db.pageSize)
		if _, err := db.file.ReadAt(page, int64(id*db.pageSize)); err != nil {
			return errDamaged
		}
	}
	return db.walkPage(page, depth, visit)
}

func (db bolt) walkPage(page []byte, depth int, visit func(key, value []byte) error) error {
	if len(page) < pageHeader || uint64(len(page)) < pageHeader+u16(page[10:])*elementSize {
		return errDamaged
	}
	for i := range u16(page[10:]) {
		element := page[pageHeader+i*elementSize:]
		err := errDamaged
		switch u16(page[8:]) {
		case branchPage:
			err = db.walk(u64(element[8:]), depth+1, visit)
		case leafPage:
			key := u32(element[4:])
			value := key + u32(element[8:])
			if end := value + u32(element[12:]); end <= uint64(len(element)) {
				err = visit(element[key:value], element[value:end])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
