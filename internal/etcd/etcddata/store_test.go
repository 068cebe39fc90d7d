package etcddata

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.etcd.io/bbolt"
)

// Scenarios show the readers on the files of running members.

// database returns a file that bbolt wrote, with an inline bucket, branch pages and an overflow page.
func database(t testing.TB, roles int) []byte {
	path := filepath.Join(t.TempDir(), "db")
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{NoSync: true})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	put := func(tx *bbolt.Tx, bucket, key, value string) {
		b, err := tx.CreateBucketIfNotExists([]byte(bucket))
		if err != nil || b.Put([]byte(key), []byte(value)) != nil {
			t.Fatalf("writing to %s: %v", bucket, err)
		}
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		put(tx, "meta", "consistent_index", string(binary.BigEndian.AppendUint64(nil, 42)))
		put(tx, "alarm", "\x08\x07\x10\x01", "")
		put(tx, "authUsers", "u", "\x0a\x01u\x12\x02pw\x1a\x01r")
		put(tx, "authRoles", "large", strings.Repeat("x", 100_000))
		for i := range roles {
			put(tx, "authRoles", fmt.Sprint(i), fmt.Sprint("role ", i))
		}
		return nil
	})
	data, readErr := os.ReadFile(path)
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	return data
}

func TestReadStore(t *testing.T) {
	const roles = 2000
	s, err := ReadStore(bytes.NewReader(database(t, roles)), Options{})
	if err != nil || s.Index != 42 || len(s.Items) != roles+2 || fmt.Sprint(s.Alarms) != "[NOSPACE]" {
		t.Fatalf("got index %d, %d items, alarms %v, error %v", s.Index, len(s.Items), s.Alarms, err)
	}
	if s.Items[`role "1999"`] != "role 1999" || len(s.Items[`role "large"`]) != 100_000 {
		t.Error("a role has lost its value")
	}
	if got := s.Items[`user "u"`]; got != "\x0a\x01u\x1a\x01r" {
		t.Errorf("the user without its password is %q", got)
	}
}

// FuzzReadStore overwrites some bytes of a database, as the command "damage" does.
func FuzzReadStore(f *testing.F) {
	whole := database(f, 300)
	for at := 0; at < min(len(whole), 16*os.Getpagesize()); at += os.Getpagesize() {
		f.Add(uint32(at+10), []byte{0xff, 0xff, 0xff})
	}
	f.Fuzz(func(t *testing.T, at uint32, damage []byte) {
		data := bytes.Clone(whole)
		copy(data[int(at)%len(data):], damage)
		if _, err := ReadStore(bytes.NewReader(data), Options{Keys: true}); err != nil && !errors.Is(err, errDamaged) {
			t.Errorf("got %v", err)
		}
	})
}

func FuzzReadHead(f *testing.F) {
	f.Add([]byte("\x06\x00\x00\x00\x00\x00\x00\x82\x08\x01\x1a\x02\x08\x07\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if head := ReadHead(bytes.NewReader(data)); len(data) <= 8 && head != (Head{}) {
			t.Errorf("a file without a record has the head %+v", head)
		}
	})
}

func TestAPageThatClaimsTerabytesIsAnError(t *testing.T) {
	page := make([]byte, 4096)
	binary.LittleEndian.PutUint32(page[12:], math.MaxUint32)
	db := bolt{file: bytes.NewReader(page), pageSize: 4096, pages: math.MaxUint64}
	if err := db.walk(0, 0, nil); !errors.Is(err, errDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestACutDatabaseIsAnError(t *testing.T) {
	data := database(t, 2000)
	for _, size := range []int{0, 100, 4 * os.Getpagesize()} {
		if _, err := ReadStore(bytes.NewReader(data[:size]), Options{}); err == nil {
			t.Errorf("its first %d bytes were read without an error", size)
		}
	}
}
