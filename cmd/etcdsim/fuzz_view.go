package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/reports"
)

// A fuzzView shows a campaign as it goes, and saves its findings.
type fuzzView struct {
	report *report
	stderr io.Writer
	runner *runner.Runner
	dir    string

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

func (v *fuzzView) failure(cause string) {
	v.clear()
	fmt.Fprintf(v.stderr, "etcdsim: shrinking a new failure: %.120s\n", printable(cause))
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

// fuzzTotals is the last line of "fuzz --json".
type fuzzTotals struct {
	Scenario         string               `json:"scenario"`
	Etcd             string               `json:"etcd"`
	Runs             int                  `json:"runs"`
	Findings         int                  `json:"findings"`
	FailedRuns       int                  `json:"failed_runs"`
	Errors           int                  `json:"errors"`
	Orderings        int                  `json:"orderings"`
	Fired            map[schedule.Act]int `json:"fired"`
	Causes           []fuzzCause          `json:"causes"`
	SimulatedSeconds float64              `json:"simulated_seconds"`
	WallSeconds      float64              `json:"wall_seconds"`
}

type fuzzCause struct {
	Cause        string  `json:"cause"`
	File         string  `json:"file,omitempty"`
	Commands     int     `json:"commands,omitempty"`
	Count        int     `json:"count"`
	FirstRun     int     `json:"first_run"`
	FirstSeconds float64 `json:"first_seconds"`
}

func (v *fuzzView) summarize(s *fuzz.Summary, opts fuzz.Options) error {
	v.clear()
	totals := fuzzTotals{
		Scenario: opts.Scenario.Path, Etcd: v.runner.Version(), Runs: s.Runs, Findings: len(s.Findings), FailedRuns: s.Failures, Errors: s.Errors,
		Orderings: s.Orderings, Fired: s.Fired, Causes: []fuzzCause{}, SimulatedSeconds: s.Simulated.Seconds(), WallSeconds: s.Wall.Seconds(),
	}
	for _, f := range s.Findings {
		c := fuzzCause{Cause: f.Cause, Commands: f.Commands, Count: f.Count, FirstRun: f.Run, FirstSeconds: f.Wall.Seconds()}
		if f.Source != nil {
			c.File = f.Result.Scenario
		}
		totals.Causes = append(totals.Causes, c)
	}
	if v.report.code == exitPassed && s.Runs > 0 {
		// The reports of a campaign that found nothing still say that it ran.
		if err := v.report.record(&reports.Result{
			Scenario: totals.Scenario, Outcome: reports.Outcome{Status: reports.Pass, Message: counted(s.Runs, "run") + ", no finding"},
			Seed: cmp.Or(opts.Seed, opts.Scenario.Script.Seed, 1), Etcd: totals.Etcd, Engine: "sim", WallSeconds: totals.WallSeconds,
		}); err != nil {
			return err
		}
	}
	if v.report.flags.json {
		return json.NewEncoder(v.report.out).Encode(totals)
	}
	_, err := io.WriteString(v.report.out, totals.text(s))
	return err
}

func (t fuzzTotals) text(s *fuzz.Summary) string {
	var text strings.Builder
	orderings := counted(t.Orderings, "distinct ordering")
	if s.MoreOrderings {
		orderings = "over " + orderings
	}
	fmt.Fprintf(&text, "%s on etcd %s in %.1fs (%.1f a second), %v simulated, %s\n",
		counted(t.Runs, "run"), t.Etcd, t.WallSeconds, float64(t.Runs)/t.WallSeconds, s.Simulated.Round(time.Second), orderings)
	var fired []string
	for _, act := range slices.Sorted(maps.Keys(t.Fired)) {
		fired = append(fired, fmt.Sprint(act, " ", t.Fired[act]))
	}
	if len(fired) > 0 {
		fmt.Fprintln(&text, "fired:", strings.Join(fired, ", "))
	}
	fmt.Fprintln(&text, counted(t.Findings, "finding"))
	for _, c := range t.Causes {
		fmt.Fprintf(&text, "  %s: %s, first in run %d\n    %.200s\n", cmp.Or(c.File, "not written"), counted(c.Count, "run"), c.FirstRun, printable(c.Cause))
	}
	return text.String()
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
