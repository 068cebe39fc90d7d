package runner_test

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

// TestAMemberStopsAtEveryLineOfItsStart guards the locks that members share
// because they are in one process. Replay makes each line come again, to the byte.
func TestAMemberStopsAtEveryLineOfItsStart(t *testing.T) {
	r, err := runner.New(t.Context(), runner.Config{})
	if err != nil {
		t.Fatal(err)
	}
	job := func(text string) runner.Job {
		scenario, err := runner.Parse("start.txtar", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return runner.Job{Scenario: scenario}
	}
	const frame = "cluster -srv n1 n2 n3\n%s\nstart n1 n2 n3\nsleep 4s\n%s\neventually healthy n2 n3\n%s\neventually healthy n1\n"
	for name, tc := range map[string]struct{ stop, stopped, revive string }{
		"kill":  {"when n1 %s crash n1", "! running n1", "start n1"},
		"pause": {"breakpoint n1 %s", "paused n1", "resume n1"},
	} {
		t.Run(name, func(t *testing.T) {
			var jobs []runner.Job
			for _, e := range r.Run(t.Context(), job(fmt.Sprintf(frame, fmt.Sprintf(tc.stop, "never-logged"), "skip", ""))).Events {
				if e.Kind == reports.KindLog && e.Host == "n1" {
					stop := fmt.Sprintf(tc.stop, script.Quote("^"+regexp.QuoteMeta(e.Text[:min(len(e.Text), 300)])))
					jobs = append(jobs, job(fmt.Sprintf(frame, stop, tc.stopped, tc.revive)))
				}
			}
			if len(jobs) < 50 {
				t.Fatalf("a start has only %d lines", len(jobs))
			}
			for result := range r.RunAll(t.Context(), slices.Values(jobs), runtime.GOMAXPROCS(0)) {
				if result.Status != reports.Pass {
					t.Errorf("line %d: %s\n%s", result.Line, result.Message, result.Source)
				}
			}
			t.Logf("%d lines", len(jobs))
		})
	}
}
