package world

import (
	"regexp"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// Sleep lets time pass.
func (w *World) Sleep(d time.Duration) error { return w.hosts.Sleep(d) }

// Eventually calls check until it returns nil. It begins no call once within has
// passed, and gives up at once on [ErrBadScenario] and [ErrHarness].
func (w *World) Eventually(within time.Duration, check func() error) error {
	return w.hosts.Eventually(within, check)
}

// Always calls check now, at the end of d, at least twice a second between, and
// whenever a member or a service exits or is paused. It returns the first error.
func (w *World) Always(d time.Duration, check func() error) error { return w.hosts.Always(d, check) }

// After calls f in the background once d has passed. label stands for it in errors.
func (w *World) After(d time.Duration, label string, f func() error) error {
	return w.tasks.After(d, label, f)
}

// Anytime is like [World.After], at a moment up to within from now that the seed picks.
func (w *World) Anytime(within time.Duration, label string, f func() error) error {
	if within < 0 {
		return outcome.Badf("cannot wait for %v; want a duration of zero or more", within)
	}
	return w.After(w.chooser.Delay(w.hosts.Elapsed(), within), label, f)
}

// When calls f in the background the next time that etcd on host logs a matching
// line. etcd gets no further until f has begun.
func (w *World) When(host string, pattern *regexp.Regexp, label string, f func() error) error {
	if pattern == nil {
		return outcome.Badf("%s has no pattern", label)
	}
	return w.tasks.When(host, supervise.Line{Pattern: pattern}, 0, label, f)
}

// WhenSync is like When, for the next disk sync that etcd begins. It needs the simulator.
func (w *World) WhenSync(host, label string, f func() error) error {
	return w.tasks.When(host, supervise.Sync{}, 0, label, f)
}

// WhenWithin is like When, or like WhenSync if pattern is nil, but it gives up
// after within, and that is no failure.
func (w *World) WhenWithin(within time.Duration, host string, pattern *regexp.Regexp, label string, f func() error) error {
	if within <= 0 {
		return outcome.Badf("%s would wait for %v; want a duration above zero", label, within)
	}
	if pattern == nil {
		return w.tasks.When(host, supervise.Sync{}, within, label, f)
	}
	return w.tasks.When(host, supervise.Line{Pattern: pattern}, within, label, f)
}

// Breakpoint pauses etcd the next time that it logs a matching line.
func (w *World) Breakpoint(host string, pattern *regexp.Regexp) error {
	if pattern == nil {
		return outcome.Badf("the breakpoint has no pattern")
	}
	return w.hosts.Breakpoint(host, supervise.Line{Pattern: pattern})
}

// Settle waits for every step of After, When and WhenSync, and fails if one failed
// or has not fired a minute after the others ended. A step must not call it.
func (w *World) Settle() error { return w.tasks.Settle() }
