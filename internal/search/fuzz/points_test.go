package fuzz

import (
	"slices"
	"testing"

	"github.com/etcdsim/etcdsim/internal/etcd/points"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/search/shrink"
	"github.com/etcdsim/etcdsim/reports"
)

const codeChaos = `cluster -tls n1 n2 n3
start n1 n2 n3
eventually healthy n1 n2 n3
load start
chaos -for=6s -faults=code,process
eventually converged
load stop
`

// The shrinker rests on this: its first step drops the points that never fired, and changes nothing.
func TestPointsThatNeverFireLeaveNoTrace(t *testing.T) {
	t.Parallel()
	r, s := newRunner(t), parse(t, codeChaos)
	for seed := uint64(1); seed <= 3; seed++ {
		made := schedule.Schedule{Seed: seed}
		whole := r.Run(t.Context(), runner.Job{Scenario: s, Seed: seed, Choices: &made})
		if whole.Status != reports.Pass || len(made.Plans[0].Sprung) == 0 {
			t.Fatalf("seed %d: got %s, and %d points fired: %s", seed, whole.Status, len(made.Plans[0].Sprung), whole.Message)
		}
		lean := shrink.WithoutIdlePoints(made)
		again := r.Run(t.Context(), runner.Job{Scenario: s, Seed: seed, Choices: &lean})
		text := r.Run(t.Context(), runner.Job{Scenario: parse(t, string(render(s, lean, r.Version(), cause{})))})
		if again.Trace != whole.Trace || text.Trace != whole.Trace {
			t.Errorf("seed %d: the trace is %s, without idle points %s, and as text %s", seed, whole.Trace, again.Trace, text.Trace)
		}
		if before, after := made.Plans[0], lean.Plans[0]; len(after.Intents) >= len(before.Intents) || len(after.Sprung) != len(before.Sprung) {
			t.Errorf("seed %d: %d of %d points fired, and then %d of %d",
				seed, len(before.Sprung), len(before.Intents), len(after.Sprung), len(after.Intents))
		}
	}
}

func TestCoverageSaysWhatRan(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	table, err := r.Points(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for line, defragments := range map[string]bool{"on n1 etcdctl get k": false, "on n1 etcdctl defrag": true} {
		var coverage points.Coverage
		result := r.Run(t.Context(), runner.Job{Scenario: parse(t, "cluster n1\nstart n1\neventually healthy n1\n"+line+"\n"), Coverage: &coverage})
		shares := table.Shares(coverage, points.ByFunction)
		defrag := shares[slices.IndexFunc(shares, func(s points.Share) bool { return s.Name == "backend.backend.defrag" })]
		if result.Status != reports.Pass || defrag.Reached > 0 != defragments || defrag.Reached == defrag.Points {
			t.Errorf("%s: got %s and %+v", line, result.Status, defrag)
		}
	}
}
