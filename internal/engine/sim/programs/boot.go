// Package programs lists what a simulated host can run.
package programs

import (
	"os"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/shell"
	"github.com/etcdsim/etcdsim/internal/engine/sim"
	"github.com/etcdsim/etcdsim/internal/engine/tools"
)

// Boot starts a simulation whose hosts have etcd's programs, the tools and the user's own.
func Boot(seed uint64, version string, apart engine.Lockstep, own map[string]func()) (engine.Engine, error) {
	etcds := etcdPrograms()
	return sim.Boot(sim.Config{Seed: seed, Version: version, Lockstep: apart, Programs: func(name string) (sim.Program, bool) {
		if program, ok := etcds[name]; ok {
			return program, true
		}
		if tool, ok := tools.Lookup(name); ok {
			return sim.Program{Main: func() { os.Exit(tool(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }}, true
		}
		if own[name] == nil && shell.Has(name) {
			return sim.Program{Main: func() { shell.Main(name, kernel{own: own, apart: apart.Programs}) }}, true
		}
		return sim.Program{Main: own[name]}, own[name] != nil
	}})
}

type kernel struct {
	sim.Kernel
	own   map[string]func()
	apart map[string]string
}

func (k kernel) IsUsers(program string) bool { return k.own[program] != nil || k.apart[program] != "" }
