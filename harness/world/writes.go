package world

import (
	"cmp"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// StartWrites offers every running member a new key under "etcdsim-writes/" twice a second,
// from the member's own host, until [World.StopWrites].
func (w *World) StartWrites() error { return w.writer.Start() }

// StopWrites ends the writes and says what became of them. It asserts that some were acknowledged,
// that none of those is lost, and, if maxOutage is above zero, that they never stopped for longer.
func (w *World) StopWrites(maxOutage time.Duration) (reports.Writes, error) {
	sum, err := w.writer.Stop()
	if err != nil {
		return sum, err
	}
	w.hosts.Emit(reports.Event{Kind: reports.KindWrites, Text: sum.String(), Writes: &sum})
	why := cmp.Or(sum.Refusal, "no answer")
	switch {
	case sum.Acknowledged == 0:
		return sum, outcome.Unseen(outcome.Failf("no write was acknowledged, so nothing was checked: %s", why))
	case sum.Lost > 0:
		return sum, outcome.Failf("acknowledged writes are lost\n%d of %d", sum.Lost, sum.Acknowledged)
	case maxOutage > 0 && sum.Outage > maxOutage:
		return sum, outcome.Failf("writes stopped for more than %v\nfor %.1fs from %.1fs on: %s", maxOutage, sum.Outage.Seconds(), sum.OutageAt.Seconds(), why)
	}
	return sum, nil
}

// FinishWrites is StopWrites for writes that may or may not be running. It is for etcdsim's own use.
func (w *World) FinishWrites() (err error) {
	if w.writer.IsRunning() {
		_, err = w.StopWrites(0)
	}
	return err
}
