package main

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/etcdsim/etcdsim/reports"
)

// seedsPerRelease is the default of commands that compare releases. One seed would
// not do: it orders events differently in each release.
const seedsPerRelease = 10

// A tally sums up the runs of one scenario on one etcd.
type tally struct {
	runs   int
	counts map[reports.Status]int
	// telling is the first run with the status of the whole.
	telling *reports.Result
}

// add lets a failure outrank an error, as one failed run is proof, and an error
// outrank a pass, as the run that broke might have failed.
func (t *tally) add(result *reports.Result) {
	if t.counts == nil {
		t.counts = map[reports.Status]int{}
	}
	t.runs++
	t.counts[result.Status]++
	rank := map[reports.Status]int{reports.Skip: 0, reports.Pass: 1, reports.Error: 2, reports.Fail: 3}
	if t.telling == nil || rank[result.Status] > rank[t.telling.Status] {
		kept := *result
		kept.Events = nil
		t.telling = &kept
	}
}

// String is a cell of the matrix.
func (t *tally) String() string {
	switch {
	case t.telling == nil:
		return "-"
	case t.telling.Status == reports.Skip:
		return "skip"
	case t.telling.Status == reports.Pass && t.telling.KnownBug != "":
		return "known bug"
	case t.telling.Status == reports.Pass:
		return "ok"
	}
	var parts []string
	for _, status := range []reports.Status{reports.Fail, reports.Error} {
		if n := t.counts[status]; n > 0 {
			parts = append(parts, fmt.Sprintf("%s %d/%d", strings.ToUpper(string(status)), n, t.runs))
		}
	}
	return strings.Join(parts, ", ")
}

// reason says in one line why a run did not pass.
func reason(result *reports.Result) string {
	text, _, _ := strings.Cut(strings.TrimSpace(result.Message), "\n")
	if result.Line > 0 {
		text = fmt.Sprintf("line %d: %s: %s", result.Line, result.Command, text)
	}
	return printable(text)
}

// printable keeps text from a scenario or a log from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsPrint(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
