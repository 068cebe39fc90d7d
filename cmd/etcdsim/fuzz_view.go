package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// A fuzzView shows a campaign as it goes, and saves its findings.
type fuzzView struct {
	report *report
	stderr io.Writer
	runner *runner.Runner
	dir    string
	hunts  bool

	shown time.Time
	live  bool // the cursor is on the line of progress
}

// progress rewrites one line on a terminal, and adds one now and then to a log.
func (v *fuzzView) progress(s *fuzz.Summary) {
	terminal, every := isTerminal(v.stderr), 30*time.Second
	if terminal {
		every = 200 * time.Millisecond
	}
	if time.Since(v.shown) < every {
		return
	}
	v.clear()
	fmt.Fprintf(v.stderr, "%v: %s, %.1f a second, %s", s.Wall.Round(time.Second), counted(s.Runs, "run"), float64(s.Runs)/s.Wall.Seconds(), counted(len(s.Findings), "finding"))
	if v.shown, v.live = time.Now(), terminal; !terminal {
		fmt.Fprintln(v.stderr)
	}
}

func (v *fuzzView) clear() {
	if v.live {
		fmt.Fprint(v.stderr, "\r\x1b[K")
	}
	v.live = false
}

func (v *fuzzView) sighting(f *fuzz.Finding) {
	v.clear()
	fmt.Fprintf(v.stderr, "etcdsim: a new failure in run %d, after %.1fs: [%s] %.160s\n", f.Run, f.Wall.Seconds(), symptom(f.Kind, f.Subject), printable(f.Cause))
}

func (v *fuzzView) shrinking(f *fuzz.Finding) {
	v.clear()
	fmt.Fprintf(v.stderr, "etcdsim: shrinking [%s] of run %d\n", symptom(f.Kind, f.Subject), f.Run)
}

func symptom(kind outcome.Kind, subject string) string {
	return printable(strings.TrimSuffix(string(kind)+"/"+subject, "/"))
}

// fault shows a run without a verdict. A hunt's scenario is saved first, as nobody has it.
func (v *fuzzView) fault(result *reports.Result) error {
	if v.hunts {
		run := fuzz.Finding{Name: fmt.Sprintf("error-%d.txtar", result.Seed), Source: []byte(result.Source), Result: result}
		if _, err := run.Save(v.dir, v.runner); err != nil {
			return errors.Join(err, v.add(result))
		}
	}
	return v.add(result)
}

func (v *fuzzView) add(result *reports.Result) error {
	v.clear()
	return v.report.add(result)
}

func (v *fuzzView) finding(f *fuzz.Finding) error {
	if f.Source == nil {
		f.Result.Message += "\nno file was written, since this failure did not show again as a plain scenario"
	} else if _, err := f.Save(v.dir, v.runner); err != nil {
		return fmt.Errorf("%w\nthe finding is:\n%s", err, f.Source)
	}
	err := v.add(f.Result)
	f.Result.Events = nil // a long campaign keeps only what the reports do
	return err
}
