package bisect

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/bits"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// These are defaults: the command line is parsed later.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "2000")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// A history has the verdict of each release that can be had.
type history map[Release]Verdict

// draw makes a history from one string for each line, from 3.5 on, with
// a letter for each patch: good, bad, unknown, or a dot for unavailable.
func draw(lines ...string) history {
	h := history{}
	for i, line := range lines {
		for patch, letter := range line {
			if letter != '.' {
				h[Release{5 + i, patch}] = map[rune]Verdict{'g': Good, 'b': Bad, 'u': Unknown}[letter]
			}
		}
	}
	return h
}

func (h history) decided() []Release {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(h), Release.Compare), func(r Release) bool { return !h[r].Decided() })
}

func (h history) search(from, to Release) (change Change, probed []Release, err error) {
	change, err = Search(End{from, h[from]}, End{to, h[to]}, func(r Release) (Verdict, error) {
		probed = append(probed, r)
		return max(h[r], Unavailable), nil
	})
	return change, probed, err
}

func TestSearch(t *testing.T) {
	for _, test := range []struct{ name, lines, want string }{
		{"fix", "bbbbggg", "v3.5.3 v3.5.4 []"},
		{"regression", "gbbbbbb", "v3.5.0 v3.5.1 []"},
		{"neighbours", "bg", "v3.5.0 v3.5.1 []"},
		{"holes elsewhere", "b..u.bgg", "v3.5.5 v3.5.6 []"},
		{"holes at the change", "bb.ugg", "v3.5.1 v3.5.4 [v3.5.2 v3.5.3]"},
		{"only holes", "b...g", "v3.5.0 v3.5.4 [v3.5.1 v3.5.2 v3.5.3]"},
		{"in the older line", "bbbbbbbbbbbbb..bgg ggg", "v3.5.15 v3.5.16 []"},
		{"in the newer line", "bbb bbg", "v3.6.1 v3.6.2 []"},
		{"in a line between", "ggg ggb bb", "v3.6.1 v3.6.2 []"},
		{"at a new line", "gggggggggg.g bb", "v3.5.11 v3.6.0 []"},
		{"last of a line does not build", "gg.u bb", "v3.5.1 v3.6.0 [v3.5.2 v3.5.3]"},
		{"first of a line is missing", "gg .bb", "v3.5.1 v3.6.1 [v3.6.0]"},
		{"a whole line is missing", "gg . bb", "v3.5.1 v3.7.0 [v3.6.0]"},
		{"a line starts late", "gg ..........gbb", "v3.6.10 v3.6.11 []"},
		{"a backport does not mislead", "bbgg bggg", "v3.6.0 v3.6.1 []"},
	} {
		t.Run(test.name, func(t *testing.T) {
			h := draw(strings.Fields(test.lines)...)
			all := h.decided()
			change, _, err := h.search(all[0], all[len(all)-1])
			if got := fmt.Sprint(change.Before.Release, change.After.Release, change.Untested); err != nil || got != test.want {
				t.Errorf("got %s, %v; want %s", got, err, test.want)
			}
		})
	}
}

// Verdicts here change any number of times, and gaps are shorter than stride.
func TestSearchFindsAChangeInAnyHistory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := draw(rapid.SliceOfN(rapid.StringMatching(`([.u]{0,3}(g{1,9}|b{1,9})){1,5}[.u]{0,3}`), 1, 4).Draw(t, "lines")...)
		all := h.decided()
		from, to := rapid.SampledFrom(all).Draw(t, "from"), rapid.SampledFrom(all).Draw(t, "to")
		change, probed, err := h.search(from, to)
		if (err != nil) != (h[from] == h[to]) {
			t.Fatalf("ends %v and %v: error %v", h[from], h[to], err)
		} else if err != nil {
			return
		}
		if from.Compare(to) > 0 {
			from, to = to, from
		}
		before, after := change.Before.Release, change.After.Release
		if h[before] != h[from] || h[after] != h[to] || change.Before.Verdict != h[from] || change.After.Verdict != h[to] {
			t.Fatalf("%+v does not have the verdicts of the ends", change)
		}
		if slices.Index(all, after) != slices.Index(all, before)+1 {
			t.Fatalf("%v and %v are not neighbours", before, after)
		}
		for r, verdict := range h {
			if verdict == Unknown && before.Compare(r) < 0 && r.Compare(after) < 0 && !slices.Contains(change.Untested, r) {
				t.Fatalf("%v is not among the untested %v", r, change.Untested)
			}
		}
		if before.Minor == after.Minor && len(change.Untested) != after.Patch-before.Patch-1 {
			t.Fatalf("untested between %v and %v: %v", before, after, change.Untested)
		}
		for i, r := range probed {
			if slices.Index(probed, r) != i || r.Compare(from) <= 0 || r.Compare(to) >= 0 {
				t.Fatalf("probed %v twice, or outside the ends: %v", r, probed)
			}
		}
	})
}

func TestSearchHalves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bad, good := rapid.IntRange(1, 60).Draw(t, "bad"), rapid.IntRange(1, 60).Draw(t, "good")
		h := draw(strings.Repeat("b", bad) + strings.Repeat("g", good))
		change, probed, err := h.search(Release{5, 0}, Release{5, bad + good - 1})
		if err != nil || change.After.Patch != bad || len(probed) > bits.Len(uint(bad+good-2)) {
			t.Fatalf("found %+v, %v, by probing %v", change, err, probed)
		}
	})
}

func TestSearchEndsAtAnError(t *testing.T) {
	interrupted, calls := errors.New("interrupted"), 0
	_, err := Search(End{Release{5, 0}, Bad}, End{Release{7, 4}, Good}, func(Release) (Verdict, error) {
		calls++
		return Bad, interrupted
	})
	if !errors.Is(err, interrupted) || calls != 1 {
		t.Errorf("got %v after %d probes", err, calls)
	}
}

func TestParseRelease(t *testing.T) {
	for _, text := range []string{"v3.6.12", "3.6.12", " V3.6.12\r"} {
		if r, err := ParseRelease(text); err != nil || r != (Release{6, 12}) {
			t.Errorf("%q: got %v, %v", text, r, err)
		}
	}
	for _, text := range []string{"", "v3.6", "v3.6.0-rc.1", "v2.3.8", "v3.06.1", "./etcd", "v3.5.99999999999999999999"} {
		if r, err := ParseRelease(text); err == nil {
			t.Errorf("%q: got %v, want an error", text, r)
		}
	}
}

func FuzzParseRelease(f *testing.F) {
	f.Add("v3.6.3")
	f.Add("3.7.0-rc.1")
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := ParseRelease(text); err == nil {
			if again, err := ParseRelease(r.String()); err != nil || again != r || r.Minor < 0 || r.Patch < 0 {
				t.Errorf("%q gives %v, which reads as %v, %v", text, r, again, err)
			}
		}
	})
}
