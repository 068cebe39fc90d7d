package harness

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/run/wire"
)

// Simulate runs a scenario that is written in Go, with at most one Params.
//
// The scenario runs in the world's process, which is this test binary built again.
// That process repeats the test up to this call. So the scenario may read the
// test's variables and call t.Fatal or t.Log, but what it assigns stays over there.
// It reaches hosts only through w, and has no network of its own.
//
// Its checks are Go code, so unlike a script it is not skipped for having none.
func Simulate(t *testing.T, scenario func(w *world.World), params ...Params) {
	t.Helper()
	call := runner.Call{Test: t.Name(), Index: countCall(t)}
	if sched.InWorld {
		if os.Getenv(wire.CallVariable) == strconv.Itoa(call.Index)+" "+call.Test {
			registered().stage().PlayFunc(t, scenario)
		}
		return
	}
	var p Params
	if len(params) > 0 {
		p = params[0]
	}
	if len(params) > 1 || p.Dir != "" || len(p.Files) > 0 {
		t.Fatal("Simulate takes at most one Params, without Dir and Files")
	}
	_, file, _, _ := runtime.Caller(1)
	runSeeds(t, newRunner(t, p, true), p, runner.GoScenario(filepath.Base(file), call))
}

// calls counts each running test's calls of Simulate, so that its world finds the same one.
var calls sync.Map

func countCall(t *testing.T) (before int) {
	count, seen := calls.LoadOrStore(t, 0)
	if !seen {
		t.Cleanup(func() { calls.Delete(t) })
	}
	calls.Store(t, count.(int)+1)
	return count.(int)
}
