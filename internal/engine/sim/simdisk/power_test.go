package simdisk

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// do performs one action, such as "mv a b". "append" makes the file if need be.
func do(d *Disk, action string) error {
	words := strings.Fields(action)
	onFile := func(flag int, act func(*File) error) error {
		f, err := d.Open(words[1], words[1], flag, 0o644)
		if err != nil {
			return err
		}
		return errors.Join(act(f), f.Close())
	}
	write := func(f *File) error {
		_, err := f.Write([]byte(words[2]), -1)
		return err
	}
	switch words[0] {
	case "append":
		return onFile(os.O_CREATE|os.O_WRONLY|os.O_APPEND, write)
	case "rewrite":
		return onFile(os.O_CREATE|os.O_WRONLY|os.O_TRUNC, write)
	case "overwrite":
		return onFile(os.O_WRONLY, write)
	case "resize":
		size, _ := strconv.ParseInt(words[2], 10, 64)
		return onFile(os.O_WRONLY, func(f *File) error { return f.Truncate(size) })
	case "sync":
		return onFile(os.O_RDONLY, (*File).Sync)
	case "mkdir":
		return d.Mkdir(words[1], 0o755)
	case "mv":
		return d.Rename(words[1], words[2])
	case "rm":
		return d.Remove(words[1], true)
	case "scenario-writes":
		d.Settle(words[1])
		return os.WriteFile(d.real(words[1]), []byte(words[2]), 0o644)
	case "wait":
		time.Sleep(writeback)
		return nil
	case "reboot":
		return d.LosePower(engine.LoseNothing, nil)
	}
	panic(action)
}

// describe lists a disk as in "a=text d/ d/b=text", with a dot for each zero.
func describe(t *testing.T, d *Disk) string {
	var words []string
	check(t, fs.WalkDir(os.DirFS(d.root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir():
			words = append(words, name+"/")
		default:
			var data []byte
			data, err = os.ReadFile(d.real(name))
			words = append(words, name+"="+string(bytes.ReplaceAll(data, []byte{0}, []byte("."))))
		}
		return err
	}))
	return strings.Join(words, " ")
}

func TestHarshLosses(t *testing.T) {
	// Each disk begins with a=old. The first outcome is that of losing all.
	for actions, want := range map[string][]string{
		"append b new":         {"a=old", "a=old b=", "a=old b=new"},
		"append b new; sync b": {"a=old b=new"},
		"append b new; sync /": {"a=old b=", "a=old b=new"},
		"mkdir d; mkdir d/e; append d/e/b x; sync d/e/b": {"a=old d/ d/e/ d/e/b=x"},
		"append b new; sync b; mv b a":                   {"a=old b=new", "a=new"},
		"append b new; sync b; mv b a; sync a":           {"a=old b=new", "a=new"},
		"append b new; sync b; mv b a; sync /":           {"a=new"},
		"append b new; mv b a; sync /":                   {"a=", "a=new"},
		"mv a b; append c x; sync c":                     {"a=old c=x", "b=old c=x"},
		"mv a b; append a x; sync a":                     {"a=x b=old"},
		"mv a b; wait":                                   {"b=old"},
		"mv a b; reboot":                                 {"b=old"},
		"mv a b; scenario-writes b mine":                 {"b=mine"},
		"append a er; scenario-writes a mine":            {"a=mine"},
		"mkdir d; scenario-writes d/b mine":              {"a=old d/ d/b=mine"},
		"rm a":                                           {"a=old", ""},
		"append a er; rm a":                              {"a=old", "a=older", ""},
		"mkdir d; mv a d/a; reboot; rm d":                {"d/ d/a=old", "d/", ""},
		"append b x; reboot; rm a; rm b":                 {"a=old b=x", "b=x", ""},
		"resize a 5":                                     {"a=old", "a=old.."},
		"resize a 5; sync a":                             {"a=old.."},
		"resize a 5; wait":                               {"a=old.."},
		"resize a 1; resize a 5":                         {"a=old", "a=o", "a=o...."},
		"overwrite a new; resize a 1":                    {"a=old", "a=o", "a=n"},
		"rewrite a x":                                    {"a=old", "a=", "a=x"},
	} {
		synctest.Test(t, func(t *testing.T) {
			after := func(loss engine.Loss, seed uint64) string {
				d := New(t.TempDir())
				for action := range strings.SplitSeq("append a old; reboot; "+actions, "; ") {
					check(t, do(d, action))
				}
				check(t, d.LosePower(loss, rand.New(rand.NewPCG(seed, 0))))
				return describe(t, d)
			}
			if got := after(engine.LoseAll, 0); got != want[0] {
				t.Errorf("%s: losing all left %q, want %q", actions, got, want[0])
			}
			seen := map[string]bool{}
			for seed := range uint64(8 * len(want) * len(want)) {
				seen[after(engine.LoseStrict, seed)] = true
			}
			if got := slices.Sorted(maps.Keys(seen)); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Errorf("%s: got %q, want %q", actions, got, want)
			}
		})
	}
}

// TestRandomHistoriesCanBeUndone has syncs on odd seeds. Without them, losing all must give back the start.
func TestRandomHistoriesCanBeUndone(t *testing.T) {
	d := New(t.TempDir())
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		name := func() string { return []string{"a", "b", "c", "a/a", "a/b", "b/a", "a/a/a"}[r.IntN(7)] }
		start, loss := describe(t, d), engine.LoseAll
		if seed%2 == 1 {
			loss = engine.LoseStrict
		}
		for step := range 30 {
			text := strings.Repeat(fmt.Sprint(step%10), 1+r.IntN(1500))
			actions := []string{
				"append %s " + text, "rewrite %s " + text, "overwrite %s " + text, "resize %s " + strconv.Itoa(r.IntN(2000)),
				"mkdir %s", "mv %s " + name(), "rm %s", "sync %s",
			}
			_ = do(d, fmt.Sprintf(actions[r.IntN(7+int(seed%2))], name())) // many make no sense
		}
		if err := d.LosePower(loss, r); err != nil || len(d.changes)+len(d.inodes) > 0 {
			t.Fatalf("seed %d: %v; %d changes and %d files are still held", seed, err, len(d.changes), len(d.inodes))
		}
		if got := describe(t, d); loss == engine.LoseAll && got != start {
			t.Fatalf("seed %d: got %s, want %s", seed, got, start)
		}
	}
}
