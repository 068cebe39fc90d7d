package fuzz

import (
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/search/shrink"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// dropLines shortens the text of a hunt's finding.
func dropLines(search *shrink.Search[[]string], kind outcome.Kind) {
	if kind.IsBreach() {
		dropEnding(search)
	}
	join := func() { search.Cut(shrink.Singles(1), func([]int) []string { return joinSleeps(search.Best) }) }
	search.Left-- // for the last join
	join()
	lines := search.Best
	var needless []int
	for i, line := range slices.Backward(lines) {
		if mayDrop(line, lines, kind) {
			needless = append(needless, i)
		}
	}
	search.Cut(shrink.Singles(len(needless)), func(cuts []int) []string { return without(lines, needless, cuts) })
	search.Left++
	join()
}

// dropEnding drops the lines after a breach, which no heal can undo. Up to there the run stays as it was.
func dropEnding(search *shrink.Search[[]string]) {
	const stride = 4 // most endings are short
	lines := search.Best
	first := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "oracles") })
	var ending []int
	for i := len(lines) - 1; first >= 0 && i > first; i-- {
		if lines[i] != "load stop" {
			ending = append(ending, i)
		}
	}
	for done, most := 0, len(ending); done < most; {
		n := min(done+stride, (done+most+1)/2)
		if search.Cut(shrink.Halves(n)[:1], func(cuts []int) []string { return without(lines, ending, cuts) }) {
			done = n
		} else {
			most = n - 1
		}
	}
}

// without returns the lines but for those whose numbers the cuts pick.
func without(lines []string, numbers, cuts []int) (kept []string) {
	for i, line := range lines {
		if !slices.Contains(cuts, slices.Index(numbers, i)) {
			kept = append(kept, line)
		}
	}
	return kept
}

// mayDrop reports whether a hunt's finding would still accuse etcd without one of its lines.
func mayDrop(line string, all []string, kind outcome.Kind) bool {
	has := func(prefix string) bool {
		return slices.ContainsFunc(all, func(other string) bool { return strings.HasPrefix(other, prefix) })
	}
	switch {
	case strings.HasPrefix(line, "stall "), strings.HasPrefix(line, "eventually healthy "), strings.HasPrefix(line, "setenv "):
		return true
	case strings.Contains(line, "try fill "), strings.Contains(line, "try maintain "):
		return !strings.HasSuffix(line, " disarm")
	case strings.HasPrefix(line, "oracles"): // the file must still check something on an etcd that lacks the bug
		return has("load stop")
	case line == "unstall":
		return kind.IsBreach() || !has("stall ")
	case strings.HasPrefix(line, "sleep "), line == "eventually converged":
		// A cluster that is not given time to heal fails any assertion, but may breach nothing.
		return kind.IsBreach()
	}
	return false
}

// joinSleeps makes one line of sleeps that follow each other.
func joinSleeps(lines []string) (joined []string) {
	var before time.Duration
	for _, line := range lines {
		text, isSleep := strings.CutPrefix(line, "sleep ")
		length, err := time.ParseDuration(text)
		switch {
		case !isSleep || err != nil:
			before, joined = 0, append(joined, line)
		case before == 0:
			before, joined = length, append(joined, line)
		default:
			before += length
			joined[len(joined)-1] = "sleep " + before.String()
		}
	}
	return joined
}
