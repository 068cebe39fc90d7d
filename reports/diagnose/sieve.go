package diagnose

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"sync"
)

// A phraseSieve finds which of many phrases a line holds, at a cost that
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
	sign   int // an index of signs, or noSign
}

const (
	window = 4
	stride = 4
	noSign = math.MaxInt
)

// sieve holds the phrases of all signs, and of the lines that tell of a start or a recovery.
var sieve = sync.OnceValue(func() *phraseSieve {
	s := new(phraseSieve)
	s.add(noSign, discovery, ready, active, inactive, begun, streaming, disarmed, added, promoted, dropped, elected,
		signalled, versionField, versionLine)
	for i, sg := range signs() {
		s.add(i, slices.Concat(sg.phrases, sg.elsewhere)...)
	}
	return s
})

func hashWindow(b []byte) uint16 { return uint16(binary.LittleEndian.Uint32(b) * 0x9e3779b1 >> 16) }

func (s *phraseSieve) add(sign int, phrases ...string) {
	for _, phrase := range phrases {
		for offset := range stride {
			slot := &s.slots[hashWindow([]byte(phrase[offset:]))]
			if *slot == 0 {
				s.buckets = append(s.buckets, nil)
				*slot = uint16(len(s.buckets))
			}
			s.buckets[*slot-1] = append(s.buckets[*slot-1], placed{phrase, offset, sign})
		}
	}
}

// matches yields the sign of each phrase in the line.
func (s *phraseSieve) matches(line []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i+window <= len(line); i += stride {
			slot := s.slots[hashWindow(line[i:i+window])]
			if slot == 0 {
				continue
			}
			for _, p := range s.buckets[slot-1] {
				from := i - p.offset
				to := from + len(p.phrase)
				if from >= 0 && to <= len(line) && string(line[from:to]) == p.phrase && !yield(p.sign) {
					return
				}
			}
		}
	}
}

func (s *phraseSieve) passes(line []byte) bool {
	for range s.matches(line) {
		return true
	}
	return false
}
