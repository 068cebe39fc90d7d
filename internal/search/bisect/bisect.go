// Package bisect finds the etcd release at which an outcome changes. It needs no list
// of releases, as module proxies give incomplete ones, and it builds and runs nothing.
package bisect

import (
	"errors"
	"maps"
	"slices"
)

// A Verdict is what became of trying one release.
type Verdict int

// The verdicts. The search steps over those that are neither Good nor Bad.
const (
	Unavailable Verdict = iota + 1 // it cannot be had, and may not exist
	Unknown                        // it exists, but did not build or give an outcome
	Good
	Bad
)

// Decided reports whether v is Good or Bad.
func (v Verdict) Decided() bool { return v == Good || v == Bad }

// stride is how far the search looks ahead on a minor line whose last release it does
// not know. So many undecided releases in a row count as the end of the line.
const stride = 8

// An End is a release whose verdict is known.
type End struct {
	Release
	Verdict Verdict
}

// A Change is a pair of releases with opposite verdicts, and no decided one between them.
type Change struct {
	Before, After End
	// Untested are the undecided releases between the two, in order. The outcome may
	// have changed at any of them. Numbers past the end of a line are left out.
	Untested []Release
}

// A Probe tries one release. An error ends the search.
type Probe func(Release) (Verdict, error)

// Search finds a change between a Good and a Bad end, given in either order. It
// probes each release at most once, and only releases strictly between the ends.
// If there are several changes, it finds one of them.
func Search(a, b End, probe Probe) (Change, error) {
	if !a.Verdict.Decided() || !b.Verdict.Decided() || a.Verdict == b.Verdict || a.Release == b.Release {
		return Change{}, errors.New("bisect needs one good and one bad release")
	}
	if a.Compare(b.Release) > 0 {
		a, b = b, a
	}
	s := &search{low: a, high: b, probe: probe, undecided: map[Release]Verdict{}}
	s.findLine()
	s.walkLine()
	s.halve()
	if s.err != nil {
		return Change{}, s.err
	}
	return Change{Before: s.low, After: s.high, Untested: s.untested()}, nil
}

// A search moves low and high towards each other.
type search struct {
	low, high End
	probe     Probe
	undecided map[Release]Verdict
	err       error
}

// narrow moves an end to the first of these patches that lies between the ends
// and is decided. It reports whether there was one.
func (s *search) narrow(minor int, patches []int) bool {
	for _, patch := range patches {
		r := Release{minor, patch}
		if _, tried := s.undecided[r]; tried || !s.between(r) || s.err != nil {
			continue
		}
		var verdict Verdict
		switch verdict, s.err = s.probe(r); {
		case s.err != nil:
		case verdict == s.low.Verdict:
			s.low.Release = r
			return true
		case verdict == s.high.Verdict:
			s.high.Release = r
			return true
		default:
			s.undecided[r] = verdict
		}
	}
	return false
}

func (s *search) between(r Release) bool {
	return s.low.Compare(r) < 0 && r.Compare(s.high.Release) < 0
}

// findLine tries the start of each line, so that only low's line is left to search.
func (s *search) findLine() {
	for minor := s.low.Minor + 1; minor <= s.high.Minor; minor++ {
		s.narrow(minor, span(0, stride))
	}
}

// walkLine goes up low's line until the verdict changes or the line ends.
func (s *search) walkLine() {
	for s.low.Minor < s.high.Minor {
		ahead := span(s.low.Patch+1, s.low.Patch+1+stride)
		slices.Reverse(ahead)
		if !s.narrow(s.low.Minor, ahead) {
			return
		}
	}
}

// halve searches what lies below high on its own line, from the middle outwards.
func (s *search) halve() {
	for {
		first := 0
		if s.low.Minor == s.high.Minor {
			first = s.low.Patch + 1
		}
		patches, middle := span(first, s.high.Patch), (first+s.high.Patch-1)/2
		slices.SortStableFunc(patches, func(a, b int) int { return max(a-middle, middle-a) - max(b-middle, middle-b) })
		if !s.narrow(s.high.Minor, patches) {
			return
		}
	}
}

func (s *search) untested() []Release {
	var untested []Release
	// Going down, a line is known to exist from its first release that is not Unavailable.
	exists := s.high.Minor
	for _, r := range slices.Backward(slices.SortedFunc(maps.Keys(s.undecided), Release.Compare)) {
		// Every line between the ends has had its first release.
		if s.undecided[r] != Unavailable || r.Patch == 0 {
			exists = min(exists, r.Minor)
		}
		if s.between(r) && r.Minor == exists {
			untested = append(untested, r)
		}
	}
	slices.Reverse(untested)
	return untested
}

// span returns the numbers from first up to, but without, end.
func span(first, end int) []int {
	var numbers []int
	for n := first; n < end; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}
