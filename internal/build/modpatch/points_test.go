package modpatch

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/build/overlay"
	"github.com/etcdsim/etcdsim/internal/etcd/points"
)

const pointed = `package mvcc

func init() { register() }

func (s *store[T]) Compact() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rev = 1
	s.other = 2
	// gofail: var beforeCommit struct{}
	for s.busy() {
		select {
		case <-s.stop:
			return 0
		}
	}
	s.log()
	return s.rev
}
`

func TestPointsAreNamedAndMoveNoLine(t *testing.T) {
	files, err := addPoints{}.files(Build{}, source{"etcd/mvcc", "dir", overlay.Files{"dir/a.go": pointed}})
	if err != nil {
		t.Fatal(err)
	}
	text := files["dir/a.go"]
	if _, err := parse("a.go", text); err != nil || strings.Count(text, "\n") != strings.Count(pointed, "\n") {
		t.Errorf("got %v:\n%s", err, text)
	}
	encoded, _ := strconv.Unquote(regexp.MustCompile(`"etcd/mvcc", (".*"),`).FindStringSubmatch(files["dir/sim_points.go"])[1])
	table := points.Table{}.Add("etcd/mvcc", encoded)
	table.SetNames()
	var got []string
	for _, p := range table {
		got = append(got, strings.TrimPrefix(p.Name, "mvcc.store.")+" "+strconv.Itoa(p.Line)+" "+string(p.Kind))
	}
	want := []string{
		"Compact 6 sync", "Compact:set-rev 8 sync", "beforeCommit 10 gofail", "Compact:busy 11 plain", "Compact:select 12 sync",
		"Compact:return 14 sync", "Compact:log 17 plain", "Compact:return:2 18 plain",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestALoopThatFillsASliceHasNoPoint(t *testing.T) {
	for loop, want := range map[string]int{
		"for i := range buf { buf[i] = 0 }":         1,
		"for i := range buf { buf[i] = read() }":    2,
		"for i := range buf { n[f(i)] = 1 }":        2,
		"for i := range buf { buf[i] = 0; sync() }": 3,
	} {
		f, err := parse("a.go", "package a\nfunc f() { "+loop+" }")
		if err != nil {
			t.Fatal(err)
		}
		if got := len(f.sites()); got != want {
			t.Errorf("%s: got %d points, want %d", loop, got, want)
		}
	}
}

func TestOnlyALoopThatMayNeverEndCanSpin(t *testing.T) {
	for loop, spins := range map[string]bool{
		"for {}":                           true,
		"for !done.Load() {}":              true,
		"for i := 0; n.Load() < 5; i++ {}": true,
		"for i := 0; i < n; i++ {}":        false,
		"for n > 1 { n /= 2 }":             false,
		"for range list {}":                false,
	} {
		f, err := parse("a.go", "package a\nfunc f() { "+loop+" }")
		if err != nil {
			t.Fatal(err)
		}
		f.countLoops(true)
		if text := f.edited(); strings.Contains(text, "SimLoop") != spins || strings.Contains(text, "SimCount") == spins {
			t.Errorf("got %s", text)
		}
	}
}
