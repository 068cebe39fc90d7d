package workload

import (
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/worldtest"
)

func TestALoadRecordsWhatWasNotAnswered(t *testing.T) {
	worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
		w := New(fx.Supervisor, &ledger.Ledger{}, 1)
		_, err := w.Stop()
		worldtest.WantError(t, err, outcome.ErrBadScenario, "no load is running")
		worldtest.OK(t, fx.Start("n1"))
		worldtest.OK(t, w.Start())
		worldtest.WantError(t, w.Start(), outcome.ErrBadScenario, "already running")
		time.Sleep(5 * time.Second)
		running := w.Running()
		history, err := w.Stop()
		worldtest.OK(t, err)
		if history != running || history.Answered() != 0 || w.Running() != nil {
			t.Errorf("puppets answer nothing, but the history has %d answers", history.Answered())
		}
	})
}
