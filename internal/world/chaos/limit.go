package chaos

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/step"
)

// longestLimitWait bounds the wait for a start limit. Beyond it the start fails, and says why.
const longestLimitWait = time.Hour

// awaitStartLimits waits, before a "start", until no unit's start limit would refuse it.
func (o *operator) awaitStartLimits(s step.Step) {
	start, ok := s.(step.OnHosts)
	if !ok || start.Verb != step.Start || o.background {
		return
	}
	var wait time.Duration
	for _, m := range o.members {
		if slices.Contains(start.Hosts, m.name) && m.service != nil && m.service.Live() == nil {
			wait = max(wait, m.service.StartRefusedFor())
		}
	}
	if wait > 0 && wait < longestLimitWait {
		o.sleep(wait.Truncate(100*time.Millisecond) + 100*time.Millisecond)
	}
}

// hasStartLimits reports whether a unit may refuse a start, which a concurrent step cannot wait out.
func (o *operator) hasStartLimits() bool {
	return slices.ContainsFunc(o.members, func(m *member) bool { return m.service != nil && m.service.HasStartLimit() })
}
