package harness

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"sync/atomic"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/programs"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/stage"
	"github.com/etcdsim/etcdsim/internal/run/wire"
)

// Extensions are your own code in the world. Names are in lower case.
type Extensions struct {
	// Programs run on hosts, with "on HOST NAME" or as services with -program=NAME.
	// Each is a main function: os.Args, os.Exit, the environment, signals, files,
	// the network and the clock are those of its process and host. Package variables
	// are not: all hosts share them, and they survive reboots. Those of
	// [Params.Programs] have their own.
	Programs map[string]func()
	// Commands are added to the scenario language. An error is a failed assertion.
	Commands map[string]func(w *world.World, args []string) error
	// Oracles join the built-in ones, which "oracles" and "chaos" turn on. Each is
	// then called every 2 s, under any faults, and its first error fails the run.
	Oracles map[string]func(w *world.World) error
}

// extensions is set once, before any test runs.
var extensions atomic.Pointer[Extensions]

func registered() *Extensions { return extensions.Load() }

// Main runs the tests with ext in every world, and does not return. Call it from TestMain.
func Main(m interface{ Run() int }, ext Extensions) {
	if err := ext.dialect().Check(); err != nil {
		fmt.Fprintln(os.Stderr, "harness.Main:", err)
		os.Exit(2)
	}
	extensions.Store(&ext)
	if sched.InWorld && os.Getenv(wire.CallVariable) == "" {
		ext.stage().PlayScript()
	}
	os.Exit(m.Run())
}

func (ext *Extensions) dialect() script.Dialect {
	if ext == nil {
		return script.Dialect{}
	}
	return script.Dialect{Programs: slices.Sorted(maps.Keys(ext.Programs)), Commands: ext.Commands, HasOracles: len(ext.Oracles) > 0}
}

func (ext *Extensions) stage() stage.Stage {
	if ext == nil {
		ext = &Extensions{}
	}
	return stage.Stage{
		Dialect: ext.dialect(),
		Boot: func(req wire.Request) (engine.Engine, error) {
			return programs.Boot(req.Seed, req.Etcd, req.Lockstep, ext.Programs)
		},
		Prepare: func(w *world.World) {
			for _, name := range slices.Sorted(maps.Keys(ext.Oracles)) {
				w.OfferOracle(name, func() error { return ext.Oracles[name](w) })
			}
		},
	}
}
