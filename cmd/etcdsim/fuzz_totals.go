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

	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// fuzzTotals is the last line of "fuzz --json" and "hunt --json".
type fuzzTotals struct {
	Scenario         string               `json:"scenario"`
	Etcd             string               `json:"etcd"`
	Runs             int                  `json:"runs"`
	Findings         int                  `json:"findings"`
	FailedRuns       int                  `json:"failed_runs"`
	Errors           int                  `json:"errors"`
	IdleRuns         int                  `json:"idle_runs"`
	ShrinkRuns       int                  `json:"shrink_runs"`
	Orderings        int                  `json:"orderings"`
	Fired            map[schedule.Act]int `json:"fired"`
	Causes           []fuzzCause          `json:"causes"`
	Known            []knownCause         `json:"known"`
	Coverage         reach                `json:"coverage"`
	SimulatedSeconds float64              `json:"simulated_seconds"`
	WallSeconds      float64              `json:"wall_seconds"`
}

type fuzzCause struct {
	Cause        string       `json:"cause"`
	Kind         outcome.Kind `json:"kind"`
	Subject      string       `json:"subject,omitempty"`
	Needs        []string     `json:"needs,omitempty"`
	Stack        []string     `json:"stack,omitempty"`
	File         string       `json:"file,omitempty"`
	Commands     int          `json:"commands,omitempty"`
	Count        int          `json:"count"`
	FirstRun     int          `json:"first_run"`
	FirstSeconds float64      `json:"first_seconds"`
}

type knownCause struct {
	Cause string `json:"cause"`
	File  string `json:"file"`
	Count int    `json:"count"`
}

func (v *fuzzView) summarize(s *fuzz.Summary, opts fuzz.Options, reached reach) error {
	v.clear()
	totals := fuzzTotals{
		Scenario: fuzz.HuntName, Etcd: v.runner.Version(), Runs: s.Runs, Findings: len(s.Findings), FailedRuns: s.Failures, Errors: s.Errors,
		Orderings: s.Orderings, Fired: s.Fired, Causes: []fuzzCause{}, SimulatedSeconds: s.Simulated.Seconds(), WallSeconds: s.Wall.Seconds(),
		IdleRuns: s.Idle, ShrinkRuns: s.ShrinkRuns, Known: []knownCause{}, Coverage: reached,
	}
	if !v.hunts {
		totals.Scenario = opts.Scenario.Path
	}
	for _, k := range s.Known {
		totals.Known = append(totals.Known, knownCause{k.Cause, k.Path, k.Count})
	}
	for _, f := range s.Findings {
		c := fuzzCause{
			Cause: f.Cause, Kind: f.Kind, Subject: f.Subject, Needs: f.Needs, Stack: f.Stack,
			Commands: f.Commands, Count: f.Count, FirstRun: f.Run, FirstSeconds: f.Wall.Seconds(),
		}
		if f.Source != nil {
			c.File = f.Result.Scenario
		}
		totals.Causes = append(totals.Causes, c)
	}
	if v.report.code == exitPassed && s.Runs > 0 {
		// The reports of a campaign that found nothing still say that it ran.
		if err := v.report.record(&reports.Result{
			Scenario: totals.Scenario, Outcome: reports.Outcome{Status: reports.Pass, Message: counted(s.Runs, "run") + ", no finding"},
			Seed: opts.FirstSeed(), Etcd: totals.Etcd, Engine: "sim", WallSeconds: totals.WallSeconds,
		}); err != nil {
			return err
		}
	}
	if v.report.site != nil {
		v.report.site.Summarize(totals.page(s))
	}
	if v.report.flags.json {
		return json.NewEncoder(v.report.out).Encode(totals)
	}
	_, err := io.WriteString(v.report.out, totals.text(s, v.hunts))
	return err
}

// effort says how far the campaign has looked.
func (t fuzzTotals) effort(s *fuzz.Summary, byPackage bool) string {
	var text strings.Builder
	text.WriteString(t.Coverage.text(byPackage))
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
	if t.IdleRuns > 0 {
		fmt.Fprintf(&text, "in %s the load did too little to check anything\n", counted(t.IdleRuns, "run"))
	}
	if t.Errors > 0 {
		fmt.Fprintf(&text, "%s had no verdict\n", counted(t.Errors, "run"))
	}
	for _, k := range t.Known {
		if k.Count > 0 {
			fmt.Fprintf(&text, "known: %s: %s\n", printable(k.File), counted(k.Count, "run"))
		}
	}
	return text.String()
}

func (t fuzzTotals) text(s *fuzz.Summary, byPackage bool) string {
	var text strings.Builder
	fmt.Fprintln(&text, t.effort(s, byPackage)+counted(t.Findings, "finding"))
	for _, c := range t.Causes {
		fmt.Fprintf(&text, "  %s: %s, first in run %d after %.1fs", cmp.Or(c.File, "not written"), counted(c.Count, "run"), c.FirstRun, c.FirstSeconds)
		if len(c.Needs) > 0 {
			fmt.Fprint(&text, "; needs ", strings.Join(c.Needs, ", "))
		}
		fmt.Fprintf(&text, "\n    [%s] %.200s\n", symptom(c.Kind, c.Subject), printable(c.Cause))
	}
	return text.String()
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
