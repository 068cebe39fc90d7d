// Package etcdwal reads the raft log out of a member's write-ahead log, for every release
// of etcd 3. It uses none of etcd's code, so a bug there cannot hide from it. It only
// reads, and may do so while the member runs.
package etcdwal

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
	"io/fs"
	"path"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// A Position names an entry of raft's log. Two logs that share a position share all before it.
type Position struct{ Term, Index uint64 }

// Before reports whether a log that ends at p is less up to date than one that ends at q.
func (p Position) Before(q Position) bool {
	return p.Term < q.Term || p.Term == q.Term && p.Index < q.Index
}

// An Entry is one of raft's log.
type Entry struct {
	Position
	ParentTerm uint64 // of the entry before it; zero if the WAL does not say
	Request    []byte // nil for a change of membership, or a new leader's empty entry
}

// A Log is what a WAL holds.
type Log struct {
	Entries []Entry // as written, with those that a later leader replaced
	Last    Position
	// Restored says that "snapshot restore" made the WAL. It begins at entry 1 like that of a new
	// cluster, but the store was not empty then.
	Restored bool
}

// The types of record that matter here.
const (
	entryRecord    = 2
	stateRecord    = 3
	checksumRecord = 4
	snapshotRecord = 5
)

const maxRecord = 256 << 20

// Read reads the WAL in a directory, up to its end or its first damaged record.
func Read(files fs.FS, dir string) (Log, error) {
	names, err := fs.ReadDir(files, dir)
	if err != nil {
		return Log{}, err
	}
	r := reader{terms: map[uint64]uint64{}, table: crc32.MakeTable(crc32.Castagnoli)}
	for _, name := range names {
		if !strings.HasSuffix(name.Name(), ".wal") {
			continue
		}
		file, err := files.Open(path.Join(dir, name.Name()))
		if err != nil {
			return Log{}, err
		}
		r.readFile(bufio.NewReaderSize(file, 64<<10))
		_ = file.Close() // it was only read
	}
	return r.log, nil
}

type reader struct {
	log   Log
	terms map[uint64]uint64 // by index, as last written
	table *crc32.Table
	sum   uint32 // of all data so far
}

func (r *reader) readFile(in io.Reader) {
	for {
		frame, ok := readFrame(in)
		if !ok {
			return
		}
		record := parse(frame)
		kind, sum, data := record.numbers[1], uint32(record.numbers[2]), record.bytes[3]
		if kind == checksumRecord {
			r.sum = sum
			continue
		}
		r.sum = crc32.Update(r.sum, r.table, data)
		switch {
		case r.sum != sum || kind == 0:
			return
		case kind == entryRecord:
			r.addEntry(parse(data))
		case kind == stateRecord:
			r.addState(parse(data))
		case kind == snapshotRecord:
			r.addSnapshot(parse(data))
		}
	}
}

// readFrame reads a length, whose top byte may count padding, and that much data.
func readFrame(in io.Reader) ([]byte, bool) {
	var head [8]byte
	if _, err := io.ReadFull(in, head[:]); err != nil {
		return nil, false
	}
	size, padding := binary.LittleEndian.Uint64(head[:])&(1<<56-1), uint64(head[7]&7)
	if size == 0 || size > maxRecord {
		return nil, false
	}
	frame := make([]byte, size+padding)
	_, err := io.ReadFull(in, frame)
	return frame[:size], err == nil
}

func (r *reader) addEntry(m message) {
	const normal = 0
	e := Entry{Position: Position{Term: m.numbers[2], Index: m.numbers[3]}}
	e.ParentTerm = r.terms[e.Index-1]
	if m.numbers[1] == normal {
		e.Request = m.bytes[4]
	}
	r.terms[e.Index], r.log.Last, r.log.Entries = e.Term, e.Position, append(r.log.Entries, e)
}

// addState knows a restore by the vote that it makes up: no election is ever held in term 1.
func (r *reader) addState(m message) {
	term, vote := m.numbers[1], m.numbers[2]
	r.log.Restored = r.log.Restored || term == 1 && vote != 0
}

func (r *reader) addSnapshot(m message) {
	at := Position{Term: m.numbers[2], Index: m.numbers[1]}
	r.terms[at.Index] = at.Term
	if r.log.Last.Before(at) {
		r.log.Last = at
	}
}

// A message is the first few fields of a protocol buffer, by number. The Go types of these
// messages differ between releases, but their numbers do not.
type message struct {
	numbers [5]uint64
	bytes   [5][]byte
}

func parse(data []byte) (m message) {
	for len(data) > 0 {
		field, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return message{}
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		switch value := data[tagSize:size]; {
		case int(field) >= len(m.numbers):
		case kind == protowire.VarintType:
			m.numbers[field], _ = protowire.ConsumeVarint(value)
		case kind == protowire.BytesType:
			m.bytes[field], _ = protowire.ConsumeBytes(value)
		}
		data = data[size:]
	}
	return m
}
