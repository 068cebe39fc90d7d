package infra

import (
	"bytes"
	"cmp"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path"
	"slices"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// damageBlock is how much of a file is read or written at once.
const damageBlock = 1 << 20

func (in *Infra) damage(h *supervise.Host, f faults.Damage) error {
	name, err := in.lastMatch(h.DataFile(f.Path))
	if err != nil {
		return err
	}
	var length int64
	var inside bool
	err = in.sv.Files.Edit(name, func(file *os.File) error {
		if length, err = contentLength(file); err != nil {
			return err
		}
		from := f.At.In(length)
		if inside = from >= 0 && from < length; !inside {
			return nil
		}
		size := min(cmp.Or(int64(f.Length), length), length-from)
		switch f.Harm {
		case faults.Cut:
			return file.Truncate(from)
		case faults.Zero:
			return zero(file, from, size)
		default:
			return flip(file, from, size, max(f.Bits, 1), in.flipDice(h, f))
		}
	})
	if err == nil && !inside {
		return outcome.Failf("%s holds %d bytes, so the offset %v is outside it; give a smaller one, or a percentage", name, length, f.At)
	}
	if err == nil {
		h.NoteDamage()
	}
	return err
}

// lastMatch returns the last of the names that fit a pattern, if its last part has a *.
func (in *Infra) lastMatch(name string) (string, error) {
	dir, pattern := path.Split(name)
	for _, entry := range slices.Backward(in.sv.Files.List(path.Clean(dir))) {
		if fits, _ := path.Match(pattern, entry.Name()); fits || entry.Name() == pattern {
			return dir + entry.Name(), nil
		}
	}
	return "", outcome.Failf("there is no file %s to damage; give a full path on the host, or one in the member's data directory, "+
		"such as member/snap/db", name)
}

// contentLength leaves out the zeros at the end, as etcd allocates its files ahead.
func contentLength(file *os.File) (int64, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	buf, zeros := make([]byte, damageBlock), make([]byte, damageBlock)
	for end := info.Size(); end > 0; end -= damageBlock {
		start := max(end-damageBlock, 0)
		block := buf[:end-start]
		if _, err := file.ReadAt(block, start); err != nil {
			return 0, err
		}
		if !bytes.Equal(block, zeros[:len(block)]) {
			return start + int64(len(bytes.TrimRight(block, "\x00"))), nil
		}
	}
	return 0, nil
}

func zero(file *os.File, from, size int64) error {
	zeros := make([]byte, min(size, damageBlock))
	for end := from + size; from < end; from += damageBlock {
		if _, err := file.WriteAt(zeros[:min(end-from, damageBlock)], from); err != nil {
			return err
		}
	}
	return nil
}

// flipDice depend only on the seed, the host and the line, so the same line undoes its flips.
func (in *Infra) flipDice(h *supervise.Host, f faults.Damage) *rand.Rand {
	f.Hosts = []string{h.Name}
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(f.String())) // a hash takes all
	return rand.New(rand.NewPCG(in.seed, sum.Sum64()))
}

// flip inverts that many different bits of a range, or all if it has fewer.
func flip(file *os.File, from, size int64, bits int, dice *rand.Rand) error {
	for done := map[int64]bool{}; int64(len(done)) < min(int64(bits), size*8); {
		bit := dice.Int64N(size * 8)
		if done[bit] {
			continue
		}
		done[bit] = true
		var b [1]byte
		if _, err := file.ReadAt(b[:], from+bit/8); err != nil {
			return err
		}
		b[0] ^= 1 << (bit % 8)
		if _, err := file.WriteAt(b[:], from+bit/8); err != nil {
			return err
		}
	}
	return nil
}
