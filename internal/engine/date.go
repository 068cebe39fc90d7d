package engine

import "time"

// A Calendar is an engine whose clock can start on any date.
type Calendar interface {
	// SetDate sets the wall clock of the harness and of every host to come. The monotonic clock stays.
	SetDate(now time.Time)
}
