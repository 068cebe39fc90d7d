package supervise_test

import (
	"testing"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/worldtest"
)

func TestAShutdownThatNeverEnds(t *testing.T) {
	for _, c := range []struct {
		name           string
		demanded, deaf bool
		line, want     string
	}{
		{"ready", true, true, `{"msg":"ready to serve client requests"}`, "told to stop after it was ready never did"},
		{"not ready", true, true, `{"msg":"starting"}`, "told to stop before it was ready never did"},
		{"ends", true, false, `{"msg":"starting"}`, ""},
		{"not demanded", false, true, `{"msg":"starting"}`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
				if c.demanded {
					fx.DemandShutdowns()
				}
				worldtest.OK(t, fx.Start("n1"))
				fx.Puppets.Last().Logs(c.line)
				fx.Puppets.Last().Deaf.Store(c.deaf)
				worldtest.OK(t, fx.Shutdown("n1"))
				if c.want == "" {
					worldtest.OK(t, fx.Hung())
				} else {
					worldtest.WantError(t, fx.Hung(), outcome.ErrFailed, c.want)
				}
			})
		})
	}
}
