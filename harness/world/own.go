package world

import (
	"os"
	"runtime"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// Connect returns a plain client whose connections come from a host, and so meet its resolver,
// its network faults and its power. The scenario's own goroutines use it.
//
// It takes at most one Config. Without Endpoints it gets those that the members advertise, and
// without TLS the host's certificates. If there is no client, it ends the scenario as [World.Must] does.
func (w *World) Connect(host string, cfg ...clientv3.Config) *clientv3.Client {
	if len(cfg) > 1 {
		w.must(outcome.Badf("Connect takes at most one Config"))
	}
	client, err := w.clients.Connect(host, append(cfg, clientv3.Config{})[0])
	w.must(err)
	return client
}

// Do runs f as a process on a host, and waits for it. Its files, network, clock and environment
// are the host's, so it must not call the World. It may use the test: t.Fatal ends f and then the
// scenario. It fails if f panics or exits with a code, or if the host loses power.
func (w *World) Do(host string, f func()) error {
	quit, err := w.clients.Do(host, f, os.Stdout)
	if quit {
		runtime.Goexit()
	}
	return err
}

// A Fact is a line that a program has written to the file /dev/etcdsim/facts.
type Fact struct {
	At            time.Duration // since the world began, whatever the host's clock says
	Host, Program string
	Text          string
}

// Facts returns all that programs have recorded so far, oldest first. No fault loses one.
func (w *World) Facts() (facts []Fact) {
	for _, fact := range w.hosts.Facts() {
		facts = append(facts, Fact(fact))
	}
	return facts
}
