//go:build etcdsim_world

// Package programs lists what a simulated host can run.
package programs

import (
	"os"

	"go.etcd.io/etcd/server/v3/etcdmain"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/sim"
	"github.com/etcdsim/etcdsim/internal/sim/programs/etcdctl"
	"github.com/etcdsim/etcdsim/internal/sim/programs/etcdutl"
	"github.com/etcdsim/etcdsim/internal/tools"
)

// Lookup finds one of etcd's programs, or a tool.
func Lookup(name string) (sim.Program, bool) {
	switch name {
	case engine.Etcd:
		return sim.Program{Main: func() { etcdmain.Main(os.Args) }}, true
	case engine.Etcdctl:
		return sim.Program{Main: etcdctl.Main, Variables: []string{"commands"}}, true
	case engine.Etcdutl:
		return sim.Program{Main: etcdutl.Main, Variables: []string{"commands"}}, true
	}
	tool, ok := tools.Lookup(name)
	return sim.Program{Main: func() { os.Exit(tool(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }}, ok
}
