package world_test

import (
	"errors"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/harness/world"
)

// A scenario injects a fault, heals it, and demands recovery.
func Example() {
	_ = func(w *world.World) { // for harness.Simulate
		w.Must(w.Cluster(world.ClusterOptions{TLS: true}, "n1", "n2", "n3"))
		w.Must(w.Start("n1", "n2", "n3"))
		w.Must(w.Inject(faults.Isolate{Hosts: []string{"n1"}}))
		w.Must(w.Eventually(time.Minute, func() error { return w.Healthy("n2", "n3") }))
		w.Must(w.Inject(faults.NetHeal{}))
		w.Must(w.Eventually(time.Minute, w.Converged))
	}
}

// Only ErrFailed shows that an assertion is false. A misspelt host gives another error.
func ExampleWorld_Healthy() {
	_ = func(w *world.World) { // for harness.Simulate
		w.Must(w.Cluster(world.ClusterOptions{}, "n1", "n2", "n3"))
		w.Must(w.Start("n1"))
		err := w.Healthy("n1")
		if err == nil {
			w.Must(errors.New("n1 serves without a quorum"))
		} else if !errors.Is(err, world.ErrFailed) {
			w.Must(err)
		}
	}
}

// "n1/agent" is the program that harness.Main has registered as agent, on n1.
func ExampleWorld_Service() {
	_ = func(w *world.World) { // for harness.Simulate
		w.Must(w.Cluster(world.ClusterOptions{}, "n1"))
		w.Must(w.Service(world.ServiceOptions{Restart: world.RestartAlways}, "n1/agent"))
		w.Must(w.Start("n1/agent"))
		w.Must(w.Reboot(world.RebootOptions{Down: time.Minute}, "n1"))
		w.Must(w.Running("n1/agent"))
	}
}
