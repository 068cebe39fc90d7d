//go:build etcdsim_test_world

package programs

import (
	"go.etcd.io/etcd/server/v3/embed"

	"github.com/etcdsim/etcdsim/internal/engine/sim"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

func init() {
	embed.SimStarting = func(cfg *embed.Config) { sim.Embedding(etcdconf.EmbedFlags(cfg)) }
}
