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
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
)

const (
	seedVariable  = "ETCDSIM_SEED"
	debugVariable = "ETCDSIM_DEBUG"
	coverVariable = "ETCDSIM_COVERPROFILE"
)

// Params say what to run, and on what. Every field is optional but for one of Dir and Files.
type Params struct {
	Dir   string   // searched for .txtar files
	Files []string // scenario files, beside those of Dir

	Etcd string // a release such as "v3.6.3", or the path of a checkout; the newest known by default
	Real bool   // run real processes in namespaces; Etcd may then name a binary

	// Programs are the directories of main packages, by the name that scenarios use. Each is built
	// unchanged in its own module, and runs as a process with its own package variables.
	Programs map[string]string
	Lockstep bool // every member has its own package variables too, which is slower

	// Debug keeps debug information and stops the watchdog. So does ETCDSIM_DEBUG=1.
	Debug bool
	// CoverProfile is a file to which the coverage of your code in the world is added, for "go tool cover".
	// ETCDSIM_COVERPROFILE names one for all tests.
	CoverProfile string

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
	cfg.Programs, cfg.Lockstep = p.Programs, p.Lockstep
	if err := p.dialect().Check(); err != nil {
		tb.Fatal("Params.Programs: ", err)
	}
	cfg.Debug = p.Debug || !p.Real && os.Getenv(debugVariable) == "1"
	if cfg.CoverProfile = p.CoverProfile; !p.Real {
		cfg.CoverProfile = cmp.Or(p.CoverProfile, os.Getenv(coverVariable))
	}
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
	tb.Cleanup(func() {
		if err := r.SaveCoverage(); err != nil {
			tb.Error(err)
		}
	})
	return r
}

// dialect is the language with all that the user has added.
func (p Params) dialect() script.Dialect {
	return registered().dialect().WithPrograms(slices.Sorted(maps.Keys(p.Programs))...)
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
