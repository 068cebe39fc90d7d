package harness

import (
	"cmp"
	"errors"
	"flag"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/format"
)

// workerPatience is how long a failure is shrunk under -fuzz, which takes an
// input that lasts 10 s for a deadlock.
const workerPatience = 4 * time.Second

// Fuzz lets "go test -fuzz" choose the seeds of the scenario files. A failure is
// shrunk and printed as a plain scenario, which is also saved if p.Keep is set. A
// plain "go test" runs the saved inputs, and the seeds of p.
func Fuzz(f *testing.F, p Params) {
	f.Helper()
	if sched.InWorld {
		return
	}
	scenarios, r := p.scenarios(f), newRunner(f, p, false)
	first, count := p.seeds(f)
	for i := range uint64(count) {
		f.Add(cmp.Or(first, scenarios[0].Script.Seed, 1)+i, uint64(0), uint64(0), uint64(0))
	}
	// The engine changes a number by little at a time, so one alone would soon repeat itself.
	f.Fuzz(func(t *testing.T, seed, a, b, c uint64) {
		given := schedule.Schedule{Seed: max(1, seed+a<<16+b<<32+c<<48)}
		patience := time.Duration(0)
		if worker := flag.Lookup("test.fuzzworker"); worker != nil && worker.Value.String() == "true" {
			patience = workerPatience
		}
		for _, scenario := range scenarios {
			result, found := fuzz.One(t.Context(), fuzz.Options{Runner: r, Scenario: scenario, Jobs: runtime.GOMAXPROCS(0), Time: patience}, given)
			switch {
			case found != nil:
				t.Fatal(p.publish(t, r, found))
			case result.Status == reports.Error:
				t.Fatal(describe(t, result))
			case result.Status == reports.Skip && len(scenarios) == 1:
				t.Skip(result.Message)
			}
		}
	})
}

// A Finding is the failures of a search that have one cause.
type Finding struct {
	Cause  string
	Count  int             // of the runs that failed this way
	Source string          // a shrunk scenario that fails this way under [Run]
	Result *reports.Result // of that scenario

	report string
}

// String returns the failure as [Run] would print it, and then Source.
func (f Finding) String() string { return f.report }

// Search is "etcdsim fuzz" for a test: it makes that many runs of each scenario
// file, the same ones every time. It returns the findings and leaves it to the
// caller to fail. They are also saved if p.Keep is set. The test is skipped only
// if every scenario is.
func Search(t *testing.T, p Params, runs int) []Finding {
	t.Helper()
	if sched.InWorld {
		return nil
	}
	if runs < 1 {
		t.Fatalf("cannot search %d runs; want at least one", runs)
	}
	scenarios, r := p.scenarios(t), newRunner(t, p, false)
	first, _ := p.seeds(t)
	var findings []Finding
	skipped := 0
	for _, scenario := range scenarios {
		summary, err := fuzz.Run(t.Context(), fuzz.Options{
			Runner: r, Scenario: scenario, Seed: first, Runs: runs, Jobs: runtime.GOMAXPROCS(0),
			OnError: func(result *reports.Result) error { return &fuzz.StopError{Result: result} },
		})
		switch stop, stopped := errors.AsType[*fuzz.StopError](err); {
		case stopped && stop.Result.Status == reports.Skip:
			t.Logf("%s is skipped: %s", scenario.Path, stop.Result.Message)
			skipped++
		case stopped:
			t.Fatal(describe(t, stop.Result))
		case err != nil:
			t.Fatal(err)
		}
		t.Logf("%s: %d of %d runs failed, in %d distinct orderings", scenario.Path, summary.Failures, summary.Runs, summary.Orderings)
		for _, f := range summary.Findings {
			findings = append(findings, Finding{f.Cause, f.Count, string(f.Source), f.Result, p.publish(t, r, f)})
		}
	}
	if skipped == len(scenarios) && len(findings) == 0 {
		t.SkipNow()
	}
	return findings
}

func (p Params) scenarios(tb testing.TB) (scenarios []*runner.Scenario) {
	tb.Helper()
	if p.Real || p.Update {
		tb.Fatal("the fuzzer needs runs that replay, and files that stay as they are; drop Params.Real and Params.Update")
	}
	for _, file := range p.files(tb) {
		scenarios = append(scenarios, p.load(tb, file))
	}
	return scenarios
}

// publish saves a finding if p says where, and returns its text.
func (p Params) publish(tb testing.TB, r *runner.Runner, f *fuzz.Finding) string {
	tb.Helper()
	if f.Source == nil {
		return describe(tb, f.Result) + "\nThis failure did not show again as a plain scenario."
	}
	if p.Keep != "" {
		if _, err := f.Save(p.Keep, r); err != nil {
			tb.Errorf("saving a finding: %v", err)
		}
	}
	f.Result.Replay = "give this scenario to harness.Run"
	return describe(tb, f.Result) + "\n\n" + string(f.Source)
}

func describe(tb testing.TB, result *reports.Result) string {
	tb.Helper()
	var text strings.Builder
	if err := format.Text(&text, result, format.Style{}); err != nil {
		tb.Fatal(err)
	}
	return "\n" + strings.TrimSuffix(text.String(), "\n")
}
