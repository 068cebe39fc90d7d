// Package harness runs scenarios against unmodified etcd from "go test".
//
// [Run] runs scenario files, and [Simulate] a scenario in Go. Each run gets a
// world: a process of its own, with a virtual clock and an in-memory network. The
// first test builds it, which takes about a minute, and later ones find it cached.
//
// [Main] puts your own programs and commands into the world.
//
// The variable ETCDSIM_SEED overrides every seed. A failure prints the line that uses it.
package harness

import (
	"cmp"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/run/runner"
)

const seedVariable = "ETCDSIM_SEED"

// Params say what to run, and on what. Every field is optional but for one of Dir and Files.
type Params struct {
	Dir   string   // searched for .txtar files
	Files []string // scenario files, beside those of Dir

	Etcd string // a release such as "v3.6.3", or the path of a checkout; the newest known by default
	Real bool   // run real processes in namespaces; Etcd may then name a binary

	Seed  uint64 // in place of the file's seed line, or 1
	Seeds int    // how many seeds to run, going up from that one

	Update    bool          // rewrite the member tables that do not match
	Keep      string        // a directory that gets every host's log and files
	TimeLimit time.Duration // of simulated time for a run; 24 hours by default
	Watchdog  time.Duration // the wall time for which the clock may stand still; 30 s by default
}

// newRunner builds the world: from the test binary if it holds code that the world needs.
func newRunner(tb testing.TB, p Params, ownCode bool) *runner.Runner {
	tb.Helper()
	cfg := runner.Config{Etcd: p.Etcd, TimeLimit: p.TimeLimit, Watchdog: p.Watchdog, Progress: func(text string) { tb.Log(text) }}
	switch ownCode = ownCode || registered() != nil; {
	case p.Real && ownCode:
		tb.Fatal("Go scenarios and what harness.Main registers need the simulator; run Params.Real in a package without them")
	case p.Real:
		cfg.Engine = engine.Real
	case ownCode:
		cfg.TestDir = packageDir
	}
	r, err := runner.New(tb.Context(), cfg)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

// packageDir is where "go test" starts the binary. A test may leave it.
var packageDir, _ = os.Getwd()

// seeds returns the first seed, or zero for the scenario's own, and their number.
func (p Params) seeds(tb testing.TB) (first uint64, count int) {
	tb.Helper()
	if p.Seeds < 0 || p.Update && p.Seeds > 1 {
		tb.Fatalf("Params.Seeds is %d; it cannot be negative, nor above 1 with Update", p.Seeds)
	}
	text := os.Getenv(seedVariable)
	if text == "" {
		return p.Seed, cmp.Or(p.Seeds, 1)
	}
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil || seed == 0 {
		tb.Fatalf("%s=%s is no seed; want a whole number from 1 up", seedVariable, text)
	}
	return seed, 1
}
