package main

import (
	"flag"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/harness"
	"github.com/etcdsim/etcdsim/harness/world"
)

var etcd = flag.String("etcd", "", "the etcd release to embed, such as v3.6.3")

func TestMain(m *testing.M) {
	harness.Main(m, harness.Extensions{Programs: map[string]func(){"tickets": main}})
}

func TestScenarios(t *testing.T) {
	harness.Run(t, harness.Params{Dir: "testdata", Etcd: *etcd})
}

func TestTicketsGoUpWhileLeadersLosePower(t *testing.T) {
	harness.Simulate(t, func(w *world.World) {
		hosts := []string{"n1", "n2", "n3"}
		w.Must(w.Cluster(world.ClusterOptions{SRV: true}, hosts...))
		for _, host := range hosts {
			w.Must(w.Service(world.ServiceOptions{}, host+"/tickets"))
			w.Must(w.Start(host + "/tickets"))
		}
		last := 0
		for range 3 {
			for _, host := range hosts {
				ticket := draw(w, host)
				if ticket <= last {
					t.Fatalf("%s gave ticket %d after %d", host, ticket, last)
				}
				last = ticket
			}
			leader, err := w.Pick(world.AnyLeader)
			w.Must(err)
			w.Must(w.Reboot(world.RebootOptions{Hard: true, Down: 5 * time.Second}, leader))
		}
	}, harness.Params{Seeds: 3, Etcd: *etcd})
}

func draw(w *world.World, host string) (ticket int) {
	w.Must(w.Eventually(time.Minute, func() error {
		out, err := w.On(host, world.Command{Program: "curl", Args: []string{"-f", "-X", "POST", "http://localhost:8080/ticket"}})
		if err == nil {
			ticket, err = strconv.Atoi(strings.TrimSpace(out.Stdout))
		}
		return err
	}))
	return ticket
}
