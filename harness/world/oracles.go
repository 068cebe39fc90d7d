package world

import (
	"cmp"

	"github.com/etcdsim/etcdsim/internal/world/oracle"
)

// Oracles turns on, for the rest of the run, the checks whose failure [World.Err]
// reports: no exit that nothing asked for, a member table that follows what etcd
// acknowledged, one cluster ID, one leader in a term, and equal data.
func (w *World) Oracles() error {
	w.judge.Activate()
	return nil
}

// AddOracle adds a check of the caller's own. From now on it is called every 2 s, under
// any faults, and once more at the end. Its first error fails the run.
func (w *World) AddOracle(name string, check func() error) {
	w.judge.Add(oracle.Users{Name: name, Check: check, AtOnce: true})
}

// OfferOracle is AddOracle for a check that waits for [World.Oracles]. It is for etcdsim's own use.
func (w *World) OfferOracle(name string, check func() error) {
	w.judge.Add(oracle.Users{Name: name, Check: check})
}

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
	return oracle.CheckHistory(history)
}

// Finish ends a load that still runs, and lets every oracle look once more. It returns
// the load's failure; [World.Err] has the oracles'. It is for etcdsim's own use.
func (w *World) Finish() (err error) {
	if w.unasked() != nil {
		return nil
	}
	if w.workload.Running() != nil || w.traffic.IsRunning() {
		err = w.StopLoad()
	}
	err = cmp.Or(err, w.FinishWrites())
	w.judge.Finish()
	return err
}
