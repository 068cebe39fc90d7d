package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/search/bisect"
	"github.com/etcdsim/etcdsim/reports"
)

// tallyOf has a run for each letter: pass, fail, skip or error.
func tallyOf(etcd, letters string) *tally {
	var t tally
	for i, letter := range letters {
		status := map[rune]reports.Status{'p': reports.Pass, 'f': reports.Fail, 's': reports.Skip, 'e': reports.Error}[letter]
		t.add(&reports.Result{
			Scenario: "a.txtar", Etcd: etcd, Seed: uint64(i + 1), Replay: "again",
			Outcome: reports.Outcome{Status: status, Line: 3, Command: "healthy n1", Message: "no \x1b[2Jleader\nmore"},
		})
	}
	return &t
}

func TestBisectAnswers(t *testing.T) {
	for _, test := range []struct {
		name, runs string // the runs of v3.6.0, v3.6.1, and so on
		want       string
		code       exitCode
	}{
		{"one failed seed is bad", "ff pf pp pp", "last bad release: v3.6.1\nfirst good release: v3.6.2\n", exitPassed},
		{"regression", "pp pp ef ff", "last good release: v3.6.1\nfirst bad release: v3.6.2\n", exitPassed},
		{"the failure is shown", "pp pf", "a.txtar fails on v3.6.1:\n  line 3: healthy n1: no \uFFFD[2Jleader\n  replay: again\n", exitPassed},
		{"errors and skips decide nothing", "ff pe ss pp", "first good release: v3.6.1, v3.6.2 or v3.6.3\n", exitPassed},
		{"both good", "pp ff pp", "passes on both v3.6.0 and v3.6.2", exitBadInput},
		{"both bad", "ff pp ff", "fails on both v3.6.0 and v3.6.2", exitBadInput},
		{"an end breaks", "ee pp", "does neither on v3.6.0", exitHarness},
		{"an end skips", "ff ss", "does neither on v3.6.1", exitBadInput},
	} {
		t.Run(test.name, func(t *testing.T) {
			runs := strings.Fields(test.runs)
			b := &bisection{news: func(string) {}, try: func(r bisect.Release) (trial, error) {
				return trialOf(tallyOf(r.String(), runs[r.Patch]).telling), nil
			}}
			var got strings.Builder
			found, err := b.search(bisect.Release{Minor: 6}, bisect.Release{Minor: 6, Patch: len(runs) - 1})
			if err == nil {
				err = found.write(&got)
			}
			exit := exitError{code: exitPassed}
			if err != nil {
				exit.code = exitBadInput
				errors.As(err, &exit)
				got.WriteString(err.Error())
			}
			if exit.code != test.code || !strings.Contains(got.String(), test.want) {
				t.Errorf("got code %d and\n%s\nwant code %d and\n%s", exit.code, &got, test.code, test.want)
			}
		})
	}
}
