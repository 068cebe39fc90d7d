package sim

import "time"

// SetDate implements [engine.Calendar].
func (e *Engine) SetDate(now time.Time) {
	e.harness.ClockOffset = &e.dateOffset
	e.dateOffset += now.UnixNano() - time.Now().UnixNano()
}

// DateOn implements [engine.Calendar]. Only the harness may call it.
func (e *Engine) DateOn(host string) time.Time {
	return time.Now().Round(0).Add(time.Duration(e.hosts[host].clockOffset - e.dateOffset))
}
