package diagnose

import (
	"encoding/binary"
	"sync"
)

// A phraseSieve finds whether a line holds any of many phrases, at a cost that
// does not grow with their number. It keeps the few lines worth decoding.
//
// Every phrase has at least window+stride-1 bytes, so one of its first stride
// windows lies at a multiple of stride in the line, and only those are hashed.
type phraseSieve struct {
	slots   [1 << 16]uint16 // by the hash of a window: 1 + an index of buckets, or 0
	buckets [][]placed
}

// A placed is a phrase with the offset of one of its windows.
type placed struct {
	phrase string
	offset int
}

const (
	window = 4
	stride = 4
)

var sieve = sync.OnceValue(func() *phraseSieve {
	s := new(phraseSieve)
	s.add(discovery, ready, active, inactive, begun, streaming, disarmed, added, promoted, dropped, versionField, versionLine)
	for _, sg := range signs() {
		s.add(sg.phrases...)
	}
	return s
})

func hashWindow(b []byte) uint16 { return uint16(binary.LittleEndian.Uint32(b) * 0x9e3779b1 >> 16) }

func (s *phraseSieve) add(phrases ...string) {
	for _, phrase := range phrases {
		for offset := range stride {
			slot := &s.slots[hashWindow([]byte(phrase[offset:]))]
			if *slot == 0 {
				s.buckets = append(s.buckets, nil)
				*slot = uint16(len(s.buckets))
			}
			s.buckets[*slot-1] = append(s.buckets[*slot-1], placed{phrase, offset})
		}
	}
}

func (s *phraseSieve) passes(line []byte) bool {
	for i := 0; i+window <= len(line); i += stride {
		slot := s.slots[hashWindow(line[i:i+window])]
		if slot == 0 {
			continue
		}
		for _, p := range s.buckets[slot-1] {
			if from := i - p.offset; from >= 0 && from+len(p.phrase) <= len(line) && string(line[from:from+len(p.phrase)]) == p.phrase {
				return true
			}
		}
	}
	return false
}
