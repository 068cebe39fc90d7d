package harness_test

import (
	"errors"
	"fmt"
	"log"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/harness"
	"github.com/etcdsim/etcdsim/harness/world"
)

// Every .txtar file beneath testdata becomes a subtest.
func ExampleRun() {
	_ = func(t *testing.T) { // func TestScenarios
		harness.Run(t, harness.Params{Dir: "testdata", Etcd: "v3.6.3", Seeds: 10})
	}
}

func ExampleSimulate() {
	_ = func(t *testing.T) { // func TestLeaderLosesPower
		harness.Simulate(t, func(w *world.World) {
			w.Must(w.Cluster(world.ClusterOptions{}, "n1", "n2", "n3"))
			w.Must(w.Start("n1", "n2", "n3"))
			leader, err := w.Pick(world.AnyLeader)
			w.Must(err)
			w.Must(w.Reboot(world.RebootOptions{Hard: true, Down: time.Minute}, leader))
			w.Must(w.Eventually(time.Minute, w.Converged))
		})
	}
}

// Scenarios can then say "on n1 hello" and "three-hosts", and "oracles" watches for a file.
func ExampleMain() {
	_ = func(m *testing.M) { // func TestMain
		harness.Main(m, harness.Extensions{
			Programs: map[string]func(){"hello": func() { fmt.Println("hello") }},
			Commands: map[string]func(*world.World, []string) error{
				"three-hosts": func(w *world.World, _ []string) error {
					if hosts := w.Hosts(); len(hosts) != 3 {
						return fmt.Errorf("want three hosts, got %v", hosts)
					}
					return nil
				},
			},
			Oracles: map[string]func(*world.World) error{
				"no alarm": func(w *world.World) error {
					if _, err := w.Stat("n1/run/alarm"); err == nil {
						return errors.New("n1 has raised its alarm")
					}
					return nil
				},
			},
		})
	}
}

// A program that keeps its host's etcd running. Register it with [harness.Main].
func ExampleLocalEtcd() {
	_ = func() { // func supervisor
		var etcd harness.LocalEtcd
		for range time.Tick(time.Second) {
			if !etcd.Running() {
				log.Print("starting etcd: ", etcd.Start("--snapshot-count=1000"))
			}
		}
	}
}

// "go test -fuzz FuzzChaos" searches until it is stopped.
func ExampleFuzz() {
	_ = func(f *testing.F) { // func FuzzChaos
		harness.Fuzz(f, harness.Params{Files: []string{"testdata/chaos.txtar"}})
	}
}

func ExampleSearch() {
	_ = func(t *testing.T) { // func TestChaos
		for _, finding := range harness.Search(t, harness.Params{Files: []string{"testdata/chaos.txtar"}}, 200) {
			t.Error(finding)
		}
	}
}
