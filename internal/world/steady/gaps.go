package steady

import (
	"time"

	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/reports"
)

// gaps finds the longest time from the offer of a write to the next acknowledgement of any.
type gaps struct {
	open    bool
	since   time.Duration
	refusal string // the latest while open
	longest reports.Writes
}

func (g *gaps) offer(now time.Duration) {
	if !g.open {
		g.open, g.since, g.refusal = true, now, ""
	}
}

func (g *gaps) refuse(why string) { g.refusal = why }

func (g *gaps) acknowledge(now time.Duration) {
	if g.open && now-g.since >= g.longest.Outage {
		g.longest = reports.Writes{Outage: now - g.since, OutageAt: g.since, Refusal: g.refusal}
	}
	g.open = false
}

// sumUp counts a gap that is still open. Writes have stopped if it is too long to be only a slow one.
func (g *gaps) sumUp(now time.Duration) reports.Writes {
	stopped := g.open && now-g.since > probe.RequestLimit
	g.acknowledge(now)
	g.longest.Stopped = stopped
	return g.longest
}
