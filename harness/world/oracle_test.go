package world

import (
	"errors"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/enginetest"
)

func TestAddOracle(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *enginetest.Engine) {
		w.AddOracle("mine", func() error { return errors.New("broken") })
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
