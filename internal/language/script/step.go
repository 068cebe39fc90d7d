package script

import (
	"errors"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// A step is one line being performed, on the main line or concurrently.
type step struct {
	*run
	line    Line
	out     *output
	input   []byte // for "on"
	program string // "/NAME" while a command with -program runs

	printed  string    // by the last attempt, for the report
	deadline time.Time // of the nearest "eventually"
	trueFor  string    // the host or file that spoiled a negation
	// record, if the last attempt set it, may turn the line's failure into a new table.
	record func(failure error) error
}

// output is what "stdout" and "stderr" look at.
type output struct {
	stdout, stderr string
	spoke          bool // the command printed, failed, or was tried, so that it means something if they are empty
}

// counted notes that the run has performed an assertion.
func counted(act action) action {
	return func(s *step) error {
		s.asserted.Store(true)
		return act(s)
	}
}

func (s *step) perform(act action) error {
	err := act(s)
	if s.printed != "" {
		s.emit(reports.KindOutput, s.line, s.printed)
	}
	return err
}

func (s *step) print(stdout, stderr string) {
	*s.out, s.printed = output{stdout, stderr, true}, stdout+stderr
}

// withFreshOutput keeps a command from being judged by what an earlier one
// printed, and leaves the reason for its failure in stderr.
func withFreshOutput(act action, tried bool) action {
	return func(s *step) error {
		*s.out, s.printed = output{spoke: tried}, ""
		err := act(s)
		if isFailure(err) && s.out.stderr == "" {
			s.out.stderr, s.out.spoke = err.Error()+"\n", true
		}
		return err
	}
}

// resolve replaces @leader and @follower by the hosts that they are now.
func (s *step) resolve(names []string) ([]string, error) {
	hosts := make([]string, len(names))
	for i, name := range names {
		var err error
		if hosts[i], err = s.resolveOne(name); err != nil {
			return nil, err
		}
	}
	return hosts, nil
}

// resolveOne leaves "", an option that was not given, as it is.
func (s *step) resolveOne(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	host, err := s.world.Pick(name)
	// That no member has the role answers only the question whether it leads or serves.
	if command := s.line.lastCommand(); command != "leader" && command != "healthy" {
		err = outcome.Unseen(err)
	}
	return host + s.program, err
}

// A hostsMethod is a method of the world such as Start.
type hostsMethod func(w *world.World, hosts ...string) error

// onHosts calls method once, with all the hosts.
func onHosts(names []string, method hostsMethod) action {
	return func(s *step) error {
		hosts, err := s.resolve(names)
		if err != nil {
			return err
		}
		return method(s.world, hosts...)
	}
}

// onHost performs act with one host.
func onHost(name string, act func(s *step, host string) error) action {
	return func(s *step) error {
		host, err := s.resolveOne(name)
		if err != nil {
			return err
		}
		return act(s, host)
	}
}

// onEachHost calls method for one host after the other.
func (p *parser) onEachHost(names []string, method func(w *world.World, host string) error) action {
	return p.forEach(names, func(s *step, name string) error {
		return onHost(name, func(s *step, host string) error { return method(s.world, host) })(s)
	})
}

// negated reports whether a ! applies to the command, directly or through prefixes that repeat it.
func (p *parser) negated() bool {
	for _, prefix := range slices.Backward(p.outer) {
		if prefix != "eventually" && prefix != "always" {
			return prefix == "!"
		}
	}
	return false
}

// forEach passes if act passes for every item. If it is negated, it fails only
// if act fails for every item, so that the negation holds for each.
func (p *parser) forEach(items []string, act func(s *step, item string) error) action {
	negated := p.negated()
	return func(s *step) error {
		var failures []error
		for _, item := range items {
			switch err := act(s, item); {
			case negated && err == nil:
				s.trueFor = item
				return nil
			case negated && isFailure(err):
				failures = append(failures, err)
			case err != nil:
				return err
			}
		}
		return errors.Join(failures...)
	}
}

// withHosts is the parse function of a command that takes only HOSTS.
func withHosts(method hostsMethod) func(*parser) action {
	return func(p *parser) action { return onHosts(p.lastHosts(), method) }
}

// withEachHost is like withHosts, for a command to which ! applies.
func withEachHost(method hostsMethod) func(*parser) action {
	return func(p *parser) action {
		return p.onEachHost(p.lastHosts(), func(w *world.World, host string) error { return method(w, host) })
	}
}

// withHost is the parse function of a command that takes only HOST.
func withHost(method func(w *world.World, host string) error) func(*parser) action {
	return func(p *parser) action {
		return onHost(p.next("HOST").host(), func(s *step, host string) error { return method(s.world, host) })
	}
}
