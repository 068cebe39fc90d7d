package script

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

func concurrentCommands() []command {
	const rules = "Variables have the values of the moment when it is scheduled. Its output does not reach `stdout`, and its failure shows at `settle`."
	return []command{{
		name: "after", args: "D CMD...", keepsOutput: true, place: timer,
		summary: "Runs the command that much later, and returns at once.",
		detail:  rules,
		parse: func(p *parser) action {
			d := p.next("D").delay()
			later := p.concurrent()
			return func(s *step) error {
				label, f := later(s)
				return s.world.After(d, label, f)
			}
		},
	}, {
		name: "when", args: "HOST [PATTERN] CMD...", keepsOutput: true, place: timer,
		options: []option{
			programOption(),
			{name: "sync", help: "Wait for etcd to begin its next disk sync, and take no PATTERN. Needs `--engine sim`."},
			{name: "at", value: "POINT", help: "Wait for etcd to reach a point in its code, as `stall` does, and take no PATTERN. Needs `--engine sim`."},
			hitOption(),
			{name: "within", value: "D", help: "Give up after this long, without failing."},
		},
		summary: "Runs the command the next time etcd logs a matching line, and returns at once.",
		detail:  "etcd gets no further until the command has begun. " + rules,
		parse:   parseWhen,
	}, {
		name: "settle", keepsOutput: true, place: alone,
		summary: "Waits for all concurrent steps, and fails if one failed or never fired.",
		detail:  "A `when` has a minute to fire once the other steps are done. The end of the script implies `settle`.",
		parse:   func(*parser) action { return func(s *step) error { return s.settle() } },
	}}
}

func parseWhen(p *parser) action {
	name, within := p.next("HOST").host(), p.option("within").duration()
	if p.has("at") || p.has("hit") {
		return parseWhenAt(p, name, within)
	}
	var pattern *regexp.Regexp
	if p.has("sync") {
		p.needs(feature{"when -sync", engine.SyncCues})
	} else {
		pattern = p.next("PATTERN").notHost().pattern()
	}
	later := p.concurrent()
	return onHost(name, func(s *step, host string) error {
		switch label, f := later(s); {
		case within > 0:
			return s.world.WhenWithin(within, host, pattern, label, f)
		case pattern == nil:
			return s.world.WhenSync(host, label, f)
		default:
			return s.world.When(host, pattern, label, f)
		}
	})
}

// scheduled is a concurrent step. Its fields are guarded by run.mu.
type scheduled struct {
	line  Line
	fired bool
	stall bool
	err   error

	afterPanic bool // a program had panicked by the time that it failed
}

// A stepError is the error of a concurrent step, which belongs to the line that scheduled it.
type stepError struct {
	line Line
	error
}

func (e *stepError) Unwrap() error { return e.error }

// concurrent reads the rest of the line as a step that runs on another
// goroutine. The result registers one such step, and returns it for the world.
func (p *parser) concurrent() func(parent *step) (label string, f func() error) {
	text := spell(p.words)
	act := p.command()
	return func(parent *step) (string, func() error) {
		s := &step{run: parent.run, line: parent.line, out: &output{}, input: parent.input}
		entry := &scheduled{line: s.line}
		s.locked(func() { s.scheduled = append(s.scheduled, entry) })
		return fmt.Sprintf("`%s`", text), func() error {
			s.locked(func() { entry.fired = true })
			s.emit(reports.KindStep, s.line, text)
			err := s.perform(act)
			if err == nil {
				return nil
			}
			afterPanic := s.world.HasPanicked()
			s.locked(func() {
				entry.err, entry.afterPanic = err, afterPanic
				s.failed = append(s.failed, entry)
			})
			return &stepError{s.line, err}
		}
	}
}

func (r *run) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *run) settle() error {
	err := r.world.Settle()
	var steps []*scheduled
	r.mu.Lock()
	defer r.mu.Unlock()
	steps, r.scheduled = r.scheduled, nil
	if _, placed := errors.AsType[*stepError](err); placed || !isFailure(err) {
		return err
	}
	for _, entry := range steps {
		if !entry.fired {
			return &stepError{entry.line, err}
		}
	}
	return err
}

// stepFailure is the error of failedStep, at its own line.
func (r *run) stepFailure() error {
	if failed := r.failedStep(); failed != nil {
		return &stepError{failed.line, failed.err}
	}
	return nil
}

// failedStep returns a concurrent step whose failure no settle has reported, or nil.
func (r *run) failedStep() *scheduled {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, entry := range r.scheduled {
		if entry.err != nil {
			return entry
		}
	}
	return nil
}
