package world

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/enginetest"
)

func TestAddOracle(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *enginetest.Engine) {
		w.OfferOracle("mine", func() error { return errors.New("broken") })
		ok(t, w.Sleep(time.Minute))
		ok(t, w.Err())
		ok(t, w.Oracles())
		wantError(t, w.Err(), ErrFailed, `oracle "mine": broken`)
	})
}

func TestADiskFaultExcusesOnlyItsOwnExit(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, e *enginetest.Engine) {
		ok(t, w.Oracles())
		ok(t, w.Inject(faults.DiskFull{Hosts: []string{"n1"}}))
		ok(t, w.Start("n1"))
		e.Last().Dies(engine.Exit{Code: 1}, `{"level":"fatal","msg":"failed to save","error":"no space left on device"}`)
		ok(t, w.Err())
		ok(t, w.Start("n1"))
		e.Last().Dies(engine.Exit{Code: 1}, `{"level":"fatal","msg":"something else"}`)
		wantError(t, w.Err(), ErrFailed, `oracle "no exit"`)
	})
}

func TestAnAddedOracleLooksAtTheEnd(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *enginetest.Engine) {
		w.AddOracle("mine", func() error { return errors.New("broken") })
		ok(t, w.Finish())
		wantError(t, w.Err(), ErrFailed, `oracle "mine": broken`)
	})
}

func TestInjectRefusesAPointer(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *enginetest.Engine) {
		for _, fault := range []faults.Fault{&faults.NetHeal{}, &faults.DNSFail{Mode: faults.Drop}, (*faults.Lag)(nil), nil} {
			wantError(t, w.Inject(fault), ErrBadScenario, "by value")
		}
	})
}

// withAgent runs f while the oracles watch the program agent on n1.
func withAgent(t *testing.T, f func(t *testing.T, w *World, agent *enginetest.Process)) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		e := &enginetest.Engine{}
		w, err := New(Config{Engine: e, Dir: dir, Programs: []string{"agent"}})
		ok(t, err)
		defer func() { ok(t, w.Close()) }()
		ok(t, w.Cluster(ClusterOptions{}, "n1"))
		ok(t, w.Oracles())
		ok(t, w.Start("n1/agent"))
		f(t, w, e.Last())
	})
}

func TestTheExitOfAProgram(t *testing.T) {
	for _, c := range []struct {
		exit   engine.Exit
		embeds bool
		want   string
	}{
		{engine.Exit{}, false, ""},
		{engine.Exit{Code: 255}, false, `"exited -program=agent n1 PATTERN"`},
		{engine.Exit{}, true, `oracle "no exit"`},
		{engine.Exit{Code: 2, Panic: "panic: boom"}, false, `"exited -code=2 -program=agent n1 PATTERN"`},
	} {
		withAgent(t, func(t *testing.T, w *World, agent *enginetest.Process) {
			if c.embeds {
				agent.Spec.Etcd.Embedded([]string{"--name=n1"})
			}
			agent.Dies(c.exit)
			if c.want == "" {
				ok(t, w.Err())
			} else {
				wantError(t, w.Err(), ErrFailed, c.want)
			}
		})
	}
}
