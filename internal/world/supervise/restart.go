package supervise

import (
	"fmt"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/language/systemd"
	"github.com/etcdsim/etcdsim/reports"
)

const defaultRestartDelay = 100 * time.Millisecond // systemd's

// Restart says when a service starts again by itself.
type Restart string

// The policies, as systemd names them. Only a unit can ask for the last four.
const (
	RestartNo         Restart = "no"
	RestartOnFailure  Restart = "on-failure"
	RestartAlways     Restart = "always"
	RestartOnSuccess  Restart = "on-success"
	RestartOnAbnormal Restart = "on-abnormal"
	RestartOnAbort    Restart = "on-abort"
	RestartOnWatchdog Restart = "on-watchdog" // never, as no watchdog runs here
)

// A result is how systemd sorts the end of a run.
type result int

const (
	clean result = iota
	uncleanCode
	uncleanSignal
	neverReady // the start timed out, or the process left cleanly before it was ready
)

// answers is the table of systemd.service(5).
func (policy Restart) answers(end result) bool {
	switch policy {
	case RestartAlways:
		return true
	case RestartOnSuccess:
		return end == clean
	case RestartOnFailure:
		return end != clean
	case RestartOnAbnormal:
		return end == uncleanSignal || end == neverReady
	case RestartOnAbort:
		return end == uncleanSignal
	default:
		return false
	}
}

// statusOf returns the status that systemd would see.
func statusOf(exit *reports.Exit, inContainer bool) systemd.Status {
	var signal systemd.Signal
	switch {
	case exit.Code >= 0:
		return systemd.Status{Code: exit.Code}
	case exit.Signal == "terminated":
		signal = systemd.SIGTERM
	case exit.Signal == "killed":
		signal = systemd.SIGKILL
	default:
		signal = systemd.SIGABRT
	}
	if inContainer {
		return systemd.Status{Code: 128 + int(signal)}
	}
	return systemd.Status{Signal: signal}
}

// restartsAfter reports whether the policy answers that end of the run. It needs Supervisor.mu held.
func (r *Run) restartsAfter(exit *reports.Exit) bool {
	s := r.Service
	switch {
	case r.stopping || r.Adopted || r.container:
		return false
	case !s.unitRestarts:
		return s.restart == RestartAlways || s.restart == RestartOnFailure && (exit.Code != 0 || r.timedOut)
	}
	rules := s.rules.Exits
	status := statusOf(exit, rules.InContainer)
	isClean := status == systemd.Status{} || status.Signal == systemd.SIGTERM ||
		rules.IgnoreFailure || slices.Contains(rules.Success, status)
	end := uncleanCode
	switch {
	case r.timedOut || isClean && r.rules.Readiness != systemd.ReadyAtOnce && !r.ready:
		end = neverReady
	case isClean:
		end = clean
	case status.Signal != 0:
		end = uncleanSignal
	}
	if end == clean && rules.RemainAfterExit || slices.Contains(rules.PreventRestart, status) {
		return false
	}
	return slices.Contains(rules.ForceRestart, status) || s.restart.answers(end)
}

// restartAfter starts the service again after delay, unless a request comes first or the start limit forbids it.
func (r *Run) restartAfter(delay time.Duration) {
	sv, s := r.sv, r.Service
	if delay == systemd.Forever || sv.Sleep(delay) != nil {
		return
	}
	s.Host.power.Lock()
	defer s.Host.power.Unlock()
	sv.mu.Lock()
	again := s.requests == r.Request && s.admitStart()
	sv.mu.Unlock()
	if again {
		if err := s.spawn(); err != nil {
			sv.Abort(err)
		}
	}
}

// A startCount counts starts against a unit's limit. As in systemd, the window does not
// slide: it opens with a start, and the first start after its end opens the next.
type startCount struct {
	opened  time.Time
	starts  int
	refusal string // why the last start was refused, or ""
}

// admitStart counts a start, asked for or automatic, and reports whether the limit
// allows it. It needs Supervisor.mu held.
func (s *Service) admitStart() bool {
	limit, count := s.rules.StartLimit, &s.count
	if !limit.IsOn() || count.starts == 0 || time.Since(count.opened) > limit.Interval {
		*count = startCount{opened: time.Now()}
	}
	if !limit.IsOn() || count.starts < limit.Burst {
		count.starts++
		return true
	}
	count.refusal = fmt.Sprintf("systemd gave up on it at the start limit of %d starts", limit.Burst)
	if limit.Interval != systemd.Forever {
		count.refusal += fmt.Sprint(" in ", limit.Interval)
	}
	s.Journal(fmt.Sprintf("%s: %s", s, count.refusal))
	return false
}

// StartRefusedFor returns how long the start limit will go on refusing a start, or 0.
func (s *Service) StartRefusedFor() time.Duration {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	limit := s.rules.StartLimit
	if s.Host.off || !limit.IsOn() || s.count.starts < limit.Burst {
		return 0
	}
	return max(0, limit.Interval-time.Since(s.count.opened)+time.Nanosecond)
}

// HasStartLimit reports whether the service's unit limits its starts.
func (s *Service) HasStartLimit() bool {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	return s.rules.StartLimit.IsOn()
}
