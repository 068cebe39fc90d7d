package etcddata

import "io"

// A Head is what the first records of a WAL file say.
type Head struct {
	MemberID uint64 // zero if the file names none
	// Restored says that "snapshot restore" wrote the file, and that no election has followed.
	Restored bool
}

// The types of records.
const (
	metadataRecord = 1
	entryRecord    = 2
	stateRecord    = 3
	snapshotRecord = 5
)

// ReadHead reads a WAL file up to its first record from after the first term. A founder and
// a restore both begin in term 1, but only a restore writes a snapshot of that term.
func ReadHead(file io.ReaderAt) (h Head) {
	const lengthSize, maxRecord = 8, 64 << 10
	for at := int64(0); ; {
		var frame [lengthSize]byte
		if _, err := file.ReadAt(frame[:], at); err != nil {
			return h
		}
		length := u64(frame[:]) &^ (0xff << 56) // the top byte tells of padding to 8 bytes
		if length == 0 {
			return h
		}
		record := make([]byte, min(length, maxRecord))
		if _, err := file.ReadAt(record, at+lengthSize); err != nil || length > maxRecord {
			return Head{MemberID: h.MemberID}
		}
		at += lengthSize + int64(length+7)&^7
		var term uint64
		switch data := nested(record, 3); number(record, 1) {
		case metadataRecord:
			h.MemberID = number(data, 1)
		case entryRecord:
			term = number(data, 2)
		case stateRecord:
			term = number(data, 1)
		case snapshotRecord:
			term = number(data, 2)
			h.Restored = h.Restored || term == 1
		}
		if term > 1 {
			return Head{MemberID: h.MemberID}
		}
	}
}
