package world

import (
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// The years in which a clock may start. Go's times lose their monotonic reading after 2157.
const (
	FirstYear = 1971
	LastYear  = 2099
)

// SetDate sets the date on which the clock starts, for all hosts and for the world's own
// certificates. It must come before the first host, and needs the simulator.
func (w *World) SetDate(date time.Time) error {
	calendar, ok := w.hosts.Engine.(engine.Calendar)
	switch {
	case !ok:
		return outcome.FromEngine("setting the date", engine.ErrUnsupported)
	case date.Year() < FirstYear || date.Year() > LastYear:
		return outcome.Badf("the clock cannot start in %d; want a year from %d to %d", date.Year(), FirstYear, LastYear)
	case len(w.Hosts()) > 0:
		return outcome.Badf("the hosts' clocks already run; set the date before the first host, or step them with \"clock\"")
	}
	calendar.SetDate(date)
	return nil
}
