package workload

import (
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/worldtest"
)

func TestALoadWithoutAnswersFails(t *testing.T) {
	worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
		w := New(fx.Supervisor, &ledger.Ledger{}, 1)
		_, err := w.Stop()
		worldtest.WantError(t, err, outcome.ErrBadScenario, "no load is running")
		worldtest.OK(t, fx.Start("n1"))
		worldtest.OK(t, w.Start())
		worldtest.WantError(t, w.Start(), outcome.ErrBadScenario, "already running")
		time.Sleep(5 * time.Second)
		_, err = w.Stop()
		worldtest.WantError(t, err, outcome.ErrFailed, "no request of the load was answered")
	})
}
