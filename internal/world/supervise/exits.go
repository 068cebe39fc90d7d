package supervise

import (
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// ExitOptions narrow the exits that [Supervisor.Exited] accepts. A nil field accepts any.
type ExitOptions struct {
	Code    *int
	Pattern *regexp.Regexp
}

// Exited asserts that each service's last finished run ended by itself. A panic that
// it matches, and the repeats of that under a restart policy, are then expected.
func (sv *Supervisor) Exited(opts ExitOptions, names ...string) error {
	return sv.EachService(names, func(s *Service) error {
		gap := s.logGap()
		sv.mu.Lock()
		defer sv.mu.Unlock()
		r := s.finished
		switch {
		case sv.aborted != nil:
			return sv.aborted
		case s.latest == nil:
			return outcome.Unseen(outcome.Failf("want %s to have exited, but it was never started", s))
		case r == nil:
			return outcome.Failf("want %s to have exited, but it %s", s, s.describe())
		case r.exit.Asked:
			return outcome.Failf("want %s to have exited by itself, but it %s", s, r.ending())
		case opts.Code != nil && r.exit.Code != *opts.Code:
			return outcome.Failf("want %s to have exited with code %d, but it %s", s, *opts.Code, r.ending())
		case opts.Pattern != nil && !r.log.contains(opts.Pattern, 0):
			return noMatch(gap, "want %s to have exited with output that matches `%s`, but no line does; it %s", s, opts.Pattern, r.ending())
		}
		r.asserted = true
		expected := expectedPanic{r, opts.Pattern}
		if r.exit.Panic != "" && !slices.Contains(s.expected, expected) {
			s.expected = append(s.expected, expected)
		}
		return nil
	})
}

// An expectedPanic is one that the scenario asserted.
type expectedPanic struct {
	run     *Run
	pattern *regexp.Regexp
}

// excuses reports whether the panic of r was expected, or reports an injected disk
// error or limit. It needs Supervisor.mu held.
func (s *Service) excuses(r *Run) bool {
	for _, e := range s.expected {
		same := e.run.exit.Panic == r.exit.Panic || e.pattern != nil && r.log.contains(e.pattern, 0)
		if same && e.run.Request == r.Request {
			return true
		}
	}
	if r.metFileLimit && (r.wasForced() || slices.ContainsFunc(r.log.lines, func(line string) bool {
		return etcdlog.BlamesFileLimit(line) && strings.Contains(strings.ToLower(line), "panic")
	})) {
		return true
	}
	// A broken disk takes no line that would blame it.
	return r.metDiskFault && (r.config.LogFile() != "" || etcdlog.BlamesDisk(r.exit.Panic) || slices.ContainsFunc(r.log.lines, func(line string) bool {
		return etcdlog.BlamesDisk(line) && strings.Contains(strings.ToLower(line), "panic")
	}))
}
