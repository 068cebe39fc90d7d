package chaos

import (
	"cmp"
	"slices"
	"time"
)

// stallPatience is how long stalls that would end a member get to fire, before they make room for other faults.
const stallPatience = time.Second

// A burden is a fault that may be in force while chaos goes on.
type burden struct {
	until time.Duration // in the plan; for a stall, how long it may outlast "unstall"
	stall bool
}

// carry notes a fault that is over d from now.
func (o *operator) carry(d time.Duration) {
	o.burdens = append(o.burdens, burden{until: o.elapsed() + d})
}

// makeRoom waits until one more fault would not pass the bound. It reports whether the plan has time left then.
func (o *operator) makeRoom() bool {
	for o.AtOnce > 0 && o.err == nil {
		o.burdens = slices.DeleteFunc(o.burdens, func(b burden) bool { return !b.stall && b.until < o.elapsed() })
		switch {
		case len(o.burdens) < o.AtOnce:
			return o.elapsed() <= o.plan.For
		case slices.ContainsFunc(o.burdens, func(b burden) bool { return b.stall }):
			o.sleep(stallPatience)
			o.disarm()
			for i, b := range o.burdens {
				if b.stall {
					o.burdens[i] = burden{until: o.elapsed() + b.until}
				}
			}
		default:
			first := slices.MinFunc(o.burdens, func(a, b burden) int { return cmp.Compare(a.until, b.until) })
			o.sleep((first.until - o.elapsed()).Truncate(100*time.Millisecond) + 100*time.Millisecond)
		}
	}
	return true
}
