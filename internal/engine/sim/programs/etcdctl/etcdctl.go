//go:build etcdsim_world

// Package etcdctl runs etcd's own etcdctl any number of times in one OS process.
package etcdctl

import "runtime"

func init() { runtime.SimPartition("commands", &rootCmd, &globalFlags) }

// Main builds a fresh tree of commands, and runs it.
func Main() {
	bare := *rootCmd
	rootCmd = &bare
	setUp()
	MustStart()
}
