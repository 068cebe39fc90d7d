package harness_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/harness"
	"github.com/etcdsim/etcdsim/harness/world"
)

func TestAClientOutlivesTheLeader(t *testing.T) {
	harness.Simulate(t, func(w *world.World) {
		w.Must(w.Cluster(world.ClusterOptions{TLS: true, Names: true}, "a", "b", "c"))
		w.Must(w.Start("a", "b", "c"))
		follower, _ := w.Pick(world.AnyFollower)
		client := w.Connect(follower)
		w.Must(w.Inject(faults.Isolate{Hosts: []string{leaderOf(w)}}))
		w.Must(w.Eventually(time.Minute, func() error { return put(client) }))
	})
}

func leaderOf(w *world.World) string {
	leader, err := w.Pick(world.AnyLeader)
	w.Must(err)
	return leader
}

func put(client *clientv3.Client) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, err := client.Put(ctx, "k", "v")
	return err
}

func TestAClientSharesTheFateOfItsHost(t *testing.T) {
	harness.Simulate(t, func(w *world.World) {
		w.Must(w.Cluster(world.ClusterOptions{}, "a"))
		w.Must(w.Cluster(world.ClusterOptions{}, "app"))
		w.Must(w.AddRecord("store.test A 10.0.0.11"))
		w.Must(w.Start("a"))
		client := w.Connect("app", clientv3.Config{Endpoints: []string{"store.test:2379"}})
		works := func() { w.Must(w.Eventually(time.Minute, func() error { return put(client) })) }
		fails := func(why string) {
			if put(client) == nil {
				t.Errorf("a write passed while its host was %s", why)
			}
		}
		works()
		w.Must(w.Inject(faults.Isolate{Hosts: []string{"app"}}))
		fails("cut off")
		w.Must(w.Inject(faults.NetHeal{}))
		works()
		w.Must(w.PowerOff("app"))
		fails("off")
		w.Must(w.Start("app"))
		works()
		w.Must(client.Close())
	})
}

func TestAFunctionOnAHost(t *testing.T) {
	harness.Simulate(t, func(w *world.World) {
		w.Must(w.Cluster(world.ClusterOptions{}, "a"))
		var name string
		w.Must(w.Do("a", func() {
			name, _ = os.Hostname()
			if err := harness.RecordFact("I am %s", name); err != nil {
				t.Fatal(err)
			}
		}))
		if facts := w.Facts(); name != "a" || len(facts) != 1 || facts[0].Host != "a" || facts[0].Text != "I am a" {
			t.Errorf("it ran on %q, and left %v", name, facts)
		}
		err := w.Do("a", func() { panic("oops") })
		if !errors.Is(err, world.ErrFailed) || !strings.Contains(fmt.Sprint(err), "TestAFunctionOnAHost") {
			t.Errorf("a panic gave %v", err)
		}
	})
}

func TestOnlyAProgramRecordsFacts(t *testing.T) {
	if harness.RecordFact("outside") == nil {
		t.Error("a fact was recorded outside a world")
	}
}

func TestMetricsAreOneMembersInAGoScenario(t *testing.T) {
	harness.Simulate(t, func(w *world.World) {
		w.Must(w.Cluster(world.ClusterOptions{}, "a"))
		w.Must(w.Cluster(world.ClusterOptions{}, "b"))
		w.Must(w.Start("a", "b"))
		w.Must(w.Eventually(time.Minute, func() error { return w.Fill("a", 3, 1) }))
		w.Must(w.Eventually(time.Minute, func() error { return w.Healthy("b") }))
		for host, want := range map[string]string{"a": "3", "b": "0"} {
			out, err := w.On(host, world.Command{Program: "curl", Args: []string{"http://127.0.0.1:2379/metrics"}})
			if w.Must(err); !strings.Contains(out.Stdout, "\netcd_mvcc_put_total "+want+"\n") {
				t.Errorf("%s does not count %s puts", host, want)
			}
		}
	})
}
