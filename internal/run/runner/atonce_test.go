package runner_test

import (
	"slices"
	"testing"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

// mostAtOnce counts lasting faults, and hosts without power as one.
func mostAtOnce(events []reports.Event) (most int) {
	faults, off := 0, 0
	for _, e := range events {
		switch {
		case e.Kind == reports.KindFault && !e.Fault.Instant:
			faults++
		case e.Kind == reports.KindHeal:
			faults--
		case e.Kind == reports.KindPowerOff:
			off++
		case e.Kind == reports.KindPowerOn:
			off--
		}
		most = max(most, faults+min(off, 1))
	}
	return most
}

func TestChaosKeepsToItsBound(t *testing.T) {
	r, err := runner.New(t.Context(), runner.Config{})
	if err != nil {
		t.Fatal(err)
	}
	most := func(options string) int {
		s, err := runner.Parse("bound", []byte("cluster n1 n2\nstart n1 n2\neventually healthy n1 n2\n"+
			"chaos -for=20s -keep-settings -faults=network,dns,power "+options+"\n"))
		if err != nil {
			t.Fatal(err)
		}
		var counts []int
		for result := range r.RunAll(t.Context(), runner.Seeds([]runner.Job{{Scenario: s}}, 6), 2) {
			if result.Status != reports.Pass {
				t.Fatalf("%s, seed %d: %s", options, result.Seed, result.Message)
			}
			counts = append(counts, mostAtOnce(result.Events))
		}
		return slices.Max(counts)
	}
	if got := most(""); got < 2 {
		t.Fatalf("without a bound only %d faults overlap, so these seeds show nothing", got)
	}
	for _, options := range []string{"-at-once=1", "-at-once=1 -background"} {
		if got := most(options); got != 1 {
			t.Errorf("%s: %d faults were in force at once", options, got)
		}
	}
}
