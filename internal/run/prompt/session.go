// Package prompt is "etcdsim shell": a scenario that grows by one line at a time.
//
// Each line plays the scenario again from its start, and stops the world right after the line. Runs
// replay, so that is the world which the user has seen. Time then stands still at the prompt,
// undoing is dropping a line, and what is saved is just what ran.
package prompt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/format"
)

// name is what messages call the scenario.
const name = "shell"

// A Session is one scenario in the making.
type Session struct {
	Runner  *runner.Runner
	Dialect script.Dialect
	Out     io.Writer
	Style   format.Style
	// Heard gets the outcome of every line that did not pass.
	Heard func(reports.Outcome)

	moments []moment // the first is the file's; each further one has a line more
	saved   []string // the files that the session has written
}

// A moment is a scenario with the world at its end. Only the latest has its result.
type moment struct {
	draft  script.Draft
	script *script.Script
	result *reports.Result
}

func (s *Session) now() *moment { return &s.moments[len(s.moments)-1] }

// play returns vet's problems as an error.
func (s *Session) play(ctx context.Context, draft script.Draft) (moment, error) {
	dialect := s.Dialect
	dialect.Open = true
	scenario, err := runner.ParseIn(dialect, name, draft.Bytes())
	if err != nil {
		return moment{}, err
	}
	result := s.Runner.Run(ctx, runner.Job{Scenario: scenario})
	return moment{draft, scenario.Script, result}, ctx.Err()
}

// Open plays a file, which may be nil. If a line of it fails, the session begins right after that line.
func (s *Session) Open(ctx context.Context, file *runner.Scenario, seed uint64) error {
	var draft script.Draft
	if file != nil {
		draft = script.NewDraft(file.Source, file.Script)
	}
	if seed != 0 {
		draft.SetSeed(seed)
	}
	m, err := s.play(ctx, draft)
	if err != nil {
		return err
	}
	if r := m.result; r.Status != reports.Pass {
		s.Heard(r.Outcome)
		if file != nil {
			r.Scenario, r.Replay = file.Path, s.Runner.Replay(file.Path, r.Seed)
		}
		if err := format.Text(s.Out, r, s.Style); err != nil {
			return err
		}
		if m, err = s.tolerate(ctx, m); err != nil {
			return errors.New("the file cannot be played up to a prompt; mend it, or cut it short")
		}
		fmt.Fprintf(s.Out, "The world stands after line %d, which is now under \"try\". The later lines are left out.\n", r.Line)
	}
	s.moments = []moment{m}
	return nil
}

// tolerate returns the moment after the line that has failed, with the time that it took and all that it did.
func (s *Session) tolerate(ctx context.Context, failed moment) (moment, error) {
	at := slices.IndexFunc(failed.script.Lines, func(l script.Line) bool { return l.Number == failed.result.Line })
	if at < 0 || failed.result.Status != reports.Fail {
		return moment{}, errors.New("no line has failed")
	}
	line, draft := failed.script.Lines[at], failed.draft
	draft.Lines = append(slices.Clone(draft.Lines[:line.Number-1]), line.Tried())
	m, err := s.play(ctx, draft)
	if err == nil && m.result.Status != reports.Pass {
		err = errors.New(m.result.Message)
	}
	return m, err
}

// add plays one more line of the language. A line that is wrong leaves no trace.
func (s *Session) add(ctx context.Context, line string) error {
	draft := s.now().draft
	draft.Lines = append(slices.Clip(draft.Lines), line)
	m, err := s.play(ctx, draft)
	if problems, ok := errors.AsType[script.Problems](err); ok {
		return errors.New(strings.ReplaceAll(problems.Error(), fmt.Sprintf("%s:%d: ", name, len(draft.Lines)), ""))
	} else if err != nil {
		return err
	}
	if err := format.Output(s.Out, m.result, len(draft.Lines), s.Style); err != nil {
		return err
	}
	if m.result.Status != reports.Pass {
		s.Heard(m.result.Outcome)
		if m, err = s.tolerate(ctx, m); err != nil {
			fmt.Fprintln(s.Out, "The line is dropped.")
			return ctx.Err()
		}
	}
	if unasked := m.result.Message; unasked != s.now().result.Message {
		s.Heard(reports.Outcome{Status: reports.Fail})
		if err := format.Output(s.Out, &reports.Result{Outcome: reports.Outcome{Status: reports.Fail, Message: unasked}}, 0, s.Style); err != nil {
			return err
		}
	}
	s.now().result = nil
	s.moments = append(s.moments, m)
	return nil
}

// Seconds returns the world's time.
func (s *Session) Seconds() float64 { return s.now().result.SimulatedSeconds }
