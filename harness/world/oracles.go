package world

import (
	"github.com/etcdsim/etcdsim/internal/world/oracle"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// Oracles turns on, for the rest of the run, the checks whose failure [World.Err]
// reports: no exit that nothing asked for, a member table that follows what etcd
// acknowledged, one cluster ID, one leader in a term, and equal hashes.
func (w *World) Oracles() error {
	w.judge.Activate()
	return nil
}

// AddOracle adds a check of the caller's own. While the oracles are on it is called
// every 2 s, under any faults, and its first error fails the run.
func (w *World) AddOracle(name string, check func() error) { w.judge.Add(name, check) }

// StartLoad starts clients that read, write and compare-and-swap a few keys
// under "load/", each time through a member that the seed picks.
func (w *World) StartLoad() error {
	if err := w.noLoad(); err != nil {
		return err
	}
	return w.workload.Start()
}

// StopLoad ends the clients, reads each key once more, and asserts that all they
// saw is linearizable. A forced new cluster or a restored snapshot may lose writes
// by design, so the clients move to new keys when they see one.
func (w *World) StopLoad() error {
	if w.traffic.IsRunning() {
		return w.stopTraffic()
	}
	history, err := w.workload.Stop()
	if err != nil {
		return err
	}
	if err := oracle.CheckHistory(history); err != nil {
		return err
	}
	if history.Answered() == 0 {
		return outcome.Failf("no request of the load was answered, so it has checked nothing")
	}
	return nil
}
