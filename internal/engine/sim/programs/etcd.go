//go:build etcdsim_world

package programs

import (
	"os"

	"go.etcd.io/etcd/server/v3/etcdmain"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim"
	"github.com/etcdsim/etcdsim/internal/engine/sim/programs/etcdctl"
	"github.com/etcdsim/etcdsim/internal/engine/sim/programs/etcdutl"
	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

func init() { etcdmain.SimReady = sim.NotifyReady }

func etcdPrograms() map[string]sim.Program {
	return map[string]sim.Program{
		engine.Etcd:    {Main: func() { etcdmain.Main(os.Args) }},
		engine.Etcdctl: {Main: etcdctl.Main, Variables: []vargroup.Group{vargroup.Commands}},
		engine.Etcdutl: {Main: etcdutl.Main, Variables: []vargroup.Group{vargroup.Commands}},
	}
}
