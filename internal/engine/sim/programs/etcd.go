//go:build etcdsim_world

package programs

import (
	"os"

	"go.etcd.io/etcd/server/v3/etcdmain"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
	"github.com/etcdsim/etcdsim/internal/engine/sim/programs/etcdctl"
	"github.com/etcdsim/etcdsim/internal/engine/sim/programs/etcdutl"
	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

func init() {
	etcdmain.SimReady = sim.NotifyReady
	if lockstep.IsGuest() {
		etcdmain.SimReady = lockstep.NotifyReady
	}
}

// ServeOtherWorld does not return if another world has started this binary for its etcd.
func ServeOtherWorld() {
	switch {
	case lockstep.IsGuest():
		go func() { // so that the stacks that etcd logs end with its own frames
			etcdPrograms()[os.Args[0]].Main()
			os.Exit(0)
		}()
		select {}
	case os.Args[0] == lockstep.ListerName:
		if lockstep.ListPoints() != nil {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func etcdPrograms() map[string]sim.Program {
	return map[string]sim.Program{
		engine.Etcd:    {Main: func() { etcdmain.Main(os.Args) }},
		engine.Etcdctl: {Main: etcdctl.Main, Variables: []vargroup.Group{vargroup.Commands}},
		engine.Etcdutl: {Main: etcdutl.Main, Variables: []vargroup.Group{vargroup.Commands}},
	}
}
