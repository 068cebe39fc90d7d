package fuzz

import (
	"slices"
	"testing"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

func TestOnlyLinesThatCannotBlameEtcdFalselyAreDropped(t *testing.T) {
	loaded := []string{"start n1", "oracles -shutdowns", "stall -at=p n1 1s", "sleep 1s", "unstall", "load stop", "eventually converged"}
	for _, c := range []struct {
		kind        outcome.Kind
		lines, kept []string
	}{
		{outcome.Durability, loaded, []string{"start n1", "load stop"}},
		{outcome.Liveness, loaded, []string{"start n1", "sleep 1s", "unstall", "load stop", "eventually converged"}},
		{outcome.Panicked, []string{"oracles -shutdowns", "sleep 1s"}, []string{"oracles -shutdowns"}},
	} {
		kept := slices.DeleteFunc(slices.Clone(c.lines), func(line string) bool { return mayDrop(line, c.lines, c.kind) })
		if !slices.Equal(kept, c.kept) {
			t.Errorf("%s keeps %q, want %q", c.kind, kept, c.kept)
		}
	}
}
