package simdisk

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, d *Disk) *File {
	t.Helper()
	f, err := d.Open("/f", "f", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o644)
	check(t, err)
	return f
}

func afterPowerLoss(t *testing.T, d *Disk, f *File, r *rand.Rand) []byte {
	t.Helper()
	check(t, f.Close())
	check(t, d.LosePower(engine.LoseWrites, r))
	data, err := os.ReadFile(d.real("/f"))
	check(t, err)
	return data
}

func sector(data []byte, at int) []byte {
	padded := make([]byte, sectorSize)
	copy(padded, data[min(at, len(data)):])
	return padded
}

// TestPowerLoss checks random histories against a model: each sector ends as it
// was at the last sync, or as it was last written.
func TestPowerLoss(t *testing.T) {
	d := New(t.TempDir())
	var lost, kept, torn int
	for seed := range uint64(300) {
		r, f := rand.New(rand.NewPCG(seed, 0)), create(t, d)
		var synced, written []byte
		for step := range 8 {
			off, data := r.IntN(6000), bytes.Repeat([]byte{byte(step + 1)}, 1+r.IntN(5000))
			_, err := f.Write(data, int64(off))
			check(t, err)
			written = append(written, make([]byte, max(0, off+len(data)-len(written)))...)
			copy(written[off:], data)
			if step < 7 && r.IntN(3) == 0 {
				check(t, f.Sync())
				synced = bytes.Clone(written)
			}
		}
		got := afterPowerLoss(t, d, f, r)
		if len(got) < len(synced) || len(got) > len(written) {
			t.Fatalf("seed %d: %d bytes, want %d to %d", seed, len(got), len(synced), len(written))
		}
		for at := 0; at < len(written); at += sectorSize {
			if s := sector(got, at); !bytes.Equal(s, sector(synced, at)) && !bytes.Equal(s, sector(written, at)) {
				t.Fatalf("seed %d: the sector at %d is neither old nor new", seed, at)
			}
		}
		switch {
		case bytes.Equal(got, synced):
			lost++
		case bytes.Equal(got, written):
			kept++
		default:
			torn++
		}
	}
	if min(lost, kept, torn) < 50 || len(d.inodes) > 0 {
		t.Errorf("%d lost, %d kept and %d torn; %d files are still tracked", lost, kept, torn, len(d.inodes))
	}
}

func TestWritesBecomeDurable(t *testing.T) {
	for name, how := range map[string]func(*Disk){
		"with time": func(*Disk) { time.Sleep(writeback) },
		"by flush":  func(d *Disk) { check(t, d.LosePower(engine.LoseNothing, nil)) },
		"through another descriptor": func(d *Disk) {
			other, err := d.Open("/f", "f", os.O_RDONLY, 0)
			check(t, errors.Join(err, other.Sync(), other.Close()))
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			d := New(t.TempDir())
			for seed := range uint64(10) {
				f := create(t, d)
				_, err := f.Write([]byte("data"), -1)
				check(t, err)
				how(d)
				if got := afterPowerLoss(t, d, f, rand.New(rand.NewPCG(seed, 0))); string(got) != "data" {
					t.Errorf("%s, seed %d: got %q", name, seed, got)
				}
			}
		})
	}
}

func TestFaults(t *testing.T) {
	d := New(t.TempDir())
	f := create(t, d)
	for condition, want := range map[engine.Disk][2]error{{Full: true}: {syscall.ENOSPC, nil}, {Failing: true}: {syscall.EIO, syscall.EIO}} {
		d.Condition = condition
		_, writeErr := f.Write([]byte("x"), -1)
		_, createErr := d.Open("/new", "new", os.O_CREATE|os.O_WRONLY, 0o644)
		for _, err := range []error{writeErr, createErr, d.Mkdir("/dir", 0o755)} {
			if !errors.Is(err, want[0]) {
				t.Errorf("%+v: got %v, want %v", condition, err, want[0])
			}
		}
		if err := f.Sync(); !errors.Is(err, want[1]) {
			t.Errorf("%+v: sync gave %v", condition, err)
		}
	}
}

func TestPathsStayBeneathTheRoot(t *testing.T) {
	root := t.TempDir()
	check(t, New(root).Mkdir("/../../x", 0o755))
	_, err := os.Stat(filepath.Join(root, "x"))
	check(t, err)
}
