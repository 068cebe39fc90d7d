//go:build !etcdsim_world

package programs

import "github.com/etcdsim/etcdsim/internal/engine/sim"

// etcdPrograms keeps etcd's server out of every binary that is not a world.
func etcdPrograms() map[string]sim.Program { return nil }
