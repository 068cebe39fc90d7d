package diagnose_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/format"
)

var simulator = sync.OnceValues(func() (*runner.Runner, error) { return runner.New(context.Background(), runner.Config{}) })

func simulate(t *testing.T, name, source string) *reports.Result {
	t.Helper()
	sim, err := simulator()
	if err != nil {
		t.Fatal(err)
	}
	scenario, err := runner.Parse(name, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return sim.Run(t.Context(), runner.Job{Scenario: scenario})
}

func firstCause(r *reports.Result) string {
	if len(r.Diagnosis) == 0 {
		return "none"
	}
	return r.Diagnosis[0].ID
}

func report(r *reports.Result) string {
	var text strings.Builder
	_ = format.Text(&text, r, format.Style{}) // a Builder never fails
	return text.String()
}

func TestEachRule(t *testing.T) {
	cases, err := txtar.ParseFile("testdata/causes.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases.Files {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			r := simulate(t, c.Name, string(c.Data))
			want, _, _ := strings.Cut(c.Name, "/")
			if r.Status != reports.Fail || r.Line != strings.Count(string(c.Data), "\n") || firstCause(r) != want {
				t.Errorf("want a failure at the last line with the cause %s, got:\n%s", want, report(r))
			}
		})
	}
}
