package runner

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/etcdsim/etcdsim/reports"
)

// Two builds of one source differ in their bytes, which padding stands in for.
func TestAnotherBuildOfTheWorldGivesTheSameTrace(t *testing.T) {
	r, err := New(t.Context(), Config{})
	if err != nil {
		t.Fatal(err)
	}
	scenario, err := Parse("restart.txtar", []byte(`cluster n1 n2
start n1 n2
eventually healthy n1
shutdown n1
start n1
eventually logged n1 'voters:\d+ +voters:'
`))
	if err != nil {
		t.Fatal(err)
	}
	want := r.Run(t.Context(), Job{Scenario: scenario})
	if want.Status != reports.Pass {
		t.Fatal(want.Message)
	}
	program, err := os.ReadFile(r.world)
	if err != nil {
		t.Fatal(err)
	}
	for range 8 {
		program, r.world = append(program, make([]byte, 1001)...), filepath.Join(t.TempDir(), "world")
		if err := os.WriteFile(r.world, program, 0o755); err != nil {
			t.Fatal(err)
		}
		if got := r.Run(t.Context(), Job{Scenario: scenario}); got.Trace != want.Trace {
			t.Fatalf("got the trace %q, want %q: %s", got.Trace, want.Trace, got.Message)
		}
	}
}
