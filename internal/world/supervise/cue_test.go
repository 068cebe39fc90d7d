package supervise_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/internal/world/worldtest"
)

func TestAProcessStopsAtItsCue(t *testing.T) {
	worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
		line, err := fx.WaitFor("n1", supervise.Line{Pattern: regexp.MustCompile("ready")})
		worldtest.OK(t, err)
		sync, err := fx.WaitFor("n1", supervise.Sync{})
		worldtest.OK(t, err)
		worldtest.OK(t, fx.Start("n1"))
		p := fx.Puppets.Last()
		if p.Logs("starting"); !line.Pending() || p.Stopped.Load() {
			t.Fatal("another line has set the cue off")
		}
		if p.Logs("ready"); line.Pending() || !sync.Pending() || !p.Stopped.Load() {
			t.Fatal("the line should stop the process, and end only its own wait")
		}
		if reached, err := line.Reached(); !reached || err != nil {
			t.Fatalf("reached is %v: %v", reached, err)
		}
		time.Sleep(time.Second)
		if p.Stopped.Load() {
			t.Fatal("the process was not let go")
		}
		sync.Cancel()
		if reached, _ := sync.Reached(); reached || sync.Missed() != "etcd on n1 began no sync, and is running" {
			t.Fatalf("reached is %v: %s", reached, sync.Missed())
		}
	})
}
