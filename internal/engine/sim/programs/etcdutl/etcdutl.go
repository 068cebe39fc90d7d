//go:build etcdsim_world

// Package etcdutl runs etcd's own etcdutl any number of times in one OS process.
package etcdutl

import (
	"runtime"

	"go.etcd.io/etcd/pkg/v3/cobrautl"

	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

func init() { runtime.SimPartition(vargroup.Commands.Name(), &rootCmd) }

// Main builds a fresh tree of commands, and runs it.
func Main() {
	bare := *rootCmd
	rootCmd = &bare
	setUp()
	if err := Start(); err != nil {
		cobrautl.ExitWithError(cobrautl.ExitError, err)
	}
}
