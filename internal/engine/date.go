package engine

import "time"

// A Calendar is an engine whose clock can start on any date.
type Calendar interface {
	// SetDate sets the wall clock of the harness and of every host to come. The monotonic clock stays.
	SetDate(now time.Time)
	// DateOn reads the wall clock of a host that exists.
	DateOn(host string) time.Time
}
