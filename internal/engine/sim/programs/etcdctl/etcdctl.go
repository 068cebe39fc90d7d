//go:build etcdsim_world

// Package etcdctl runs etcd's own etcdctl any number of times in one OS process.
package etcdctl

import (
	"runtime"

	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

func init() { runtime.SimPartition(vargroup.Commands.Name(), &rootCmd, &globalFlags) }

// Main builds a fresh tree of commands, and runs it.
func Main() {
	bare := *rootCmd
	rootCmd = &bare
	setUp()
	MustStart()
}
