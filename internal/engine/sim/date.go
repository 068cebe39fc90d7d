package sim

import "time"

// SetDate implements [engine.Calendar].
func (e *Engine) SetDate(now time.Time) {
	e.harness.ClockOffset = &e.dateOffset
	e.dateOffset += now.UnixNano() - time.Now().UnixNano()
}
