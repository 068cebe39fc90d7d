package oracle

import (
	"github.com/etcdsim/etcdsim/internal/world/linearize"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// CheckHistory judges what the workload saw, if anything. It does so whether or not the judge is active.
func CheckHistory(h *linearize.History) error {
	if h == nil {
		return nil
	}
	if err := h.Check(); err != nil {
		return breachOf("linearizable", outcome.NotLinearizable.Failf("%w", err), 0)
	}
	return nil
}
