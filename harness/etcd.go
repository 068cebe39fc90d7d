package harness

import (
	"errors"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim"
)

// LocalEtcd is how a program controls the etcd of its own host, where in
// production it would call systemd or a container runtime. That etcd is a process
// of its own, and outlives the program.
type LocalEtcd struct{}

var errNotAProgram = errors.New("only a program in a world has a local etcd")

// Start starts etcd and returns at once. For this start, flags are added to those
// that the scenario has set, or replace them. It fails if etcd is running.
func (LocalEtcd) Start(flags ...string) error {
	err := errNotAProgram
	sim.WithLocalEtcd(func(etcd engine.LocalEtcd) { err = etcd.Start(flags) })
	return err
}

// Stop sends SIGTERM to etcd, if it runs, and waits for the exit.
func (LocalEtcd) Stop() error {
	err := errNotAProgram
	sim.WithLocalEtcd(func(etcd engine.LocalEtcd) { err = etcd.Stop() })
	return err
}

// Running reports whether etcd's process exists.
func (LocalEtcd) Running() (running bool) {
	sim.WithLocalEtcd(func(etcd engine.LocalEtcd) { running = etcd.Running() })
	return running
}
