package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// RunOptions say what a script runs on.
type RunOptions struct {
	Engine engine.Kind
	Etcd   string // the release, for conditions
	Update bool   // record member tables that do not match, instead of failing
	// Chooser, if set, is the world's. It learns which line each of its choices is for.
	Chooser *schedule.Chooser
	// Emit, if set, gets the step and output events, with At left zero. Its calls
	// do not overlap one another, and end when Run returns.
	Emit func(reports.Event)
}

// A Report is what a run comes to.
type Report struct {
	Outcome reports.Outcome
	Causes  []outcome.Cause   // of a failure, or of the known bug that showed
	Tables  map[string]string // under Update, the new text of archive files, for [Update]
}

// A run is the state of one run of a script.
type run struct {
	script *Script
	opts   RunOptions
	world  *world.World

	// Only the main line uses these.
	scope    *scope
	current  Line
	output   output
	stdin    []byte
	knownBug *knownBug
	tables   map[string]string // rewritten under Update

	asserted atomic.Bool // an assertion has been performed

	mu        sync.Mutex
	over      bool
	clients   map[string]*world.Client
	scheduled []*scheduled    // since the last settle
	failed    []*scheduled    // all steps that have failed
	matched   map[string]bool // table files that a line has accepted
}

// Run writes the archive's files into the world, runs the lines, and settles.
// The current directory of the process must be the world's work directory.
func (s *Script) Run(w *world.World, opts RunOptions) Report {
	if why := s.Unsupported(opts.Engine, opts.Etcd); why != "" {
		return Report{Outcome: reports.Outcome{Status: reports.Skip, Message: why}}
	}
	r := &run{
		script: s, opts: opts, world: w, scope: newScope(s.Files, s.Dialect),
		tables: map[string]string{}, clients: map[string]*world.Client{}, matched: map[string]bool{},
	}
	err := r.drive()
	if s.Dialect.Open {
		return r.pause(err)
	}
	if err == nil {
		r.current = Line{}
		err = r.settle()
	}
	if err == nil {
		err = w.Finish()
	}
	if !outcome.Fatal(err) {
		_ = w.FinishWrites() // a run that has failed wants only their figures
	}
	report := r.judge(err)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.over = true
	// What a failed run saw is no table to keep.
	if report.Outcome.Status == reports.Pass && len(r.tables) > 0 {
		report.Tables = r.tables
	}
	return report
}

// pause ends the run of an open script.
func (r *run) pause(err error) (report Report) {
	if err != nil {
		report.Outcome, report.Causes = outcome.Of(err, r.current.lastCommand())
		report.Outcome.Line, report.Outcome.Command = r.current.Number, r.current.Raw
		return report
	}
	report.Outcome.Status = reports.Pass
	if unasked := errors.Join(r.world.Err(), r.stepFailure()); unasked != nil {
		report.Outcome.Message = unasked.Error()
	}
	return report
}

func (r *run) preload() error {
	for _, f := range r.script.Files {
		if err := r.world.Preload(f.Name, []byte(f.Text)); err != nil {
			r.current = Line{Number: f.Line, Raw: "-- " + f.Name + " --"}
			return err
		}
	}
	return nil
}

func (r *run) emit(kind reports.Kind, line Line, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.opts.Emit != nil && !r.over {
		r.opts.Emit(reports.Event{Kind: kind, Line: line.Number, Text: text})
	}
}

// begin announces a line, and hands the variables that it uses to setenv.
func (r *run) begin(line Line, setenv func(name, value string)) error {
	r.current = line
	r.emit(reports.KindStep, line, line.Raw)
	used := r.scope.lookup(r.live)
	if _, err := used.words(line.Words); err != nil {
		return err
	}
	for name, value := range used.values {
		setenv(name, value)
	}
	return nil
}

// live is the [liveLookup] of a run.
func (r *run) live(name, field string) (string, error) {
	host, err := r.world.Pick(name)
	value := ""
	switch {
	case err != nil:
	case field == "ip":
		addr, addrErr := r.world.Addr(host)
		value, err = addr.String(), addrErr
	case field == "id":
		id, idErr := r.world.MemberID(host)
		value, err = strconv.FormatUint(id, 16), idErr
	default:
		term, termErr := r.world.Term(host)
		value, err = strconv.FormatUint(term, 10), termErr
	}
	if err != nil {
		return "", fmt.Errorf("${%s.%s} has no value: %w", name, field, err)
	}
	return value, nil
}

// perform runs the current line, whose words are expanded.
func (r *run) perform(args []string) error {
	words := make([]word, len(args))
	for i, arg := range args {
		words[i].text = arg
	}
	p := r.scope.parse(r.current, words)
	if len(p.problems) > 0 {
		return outcome.Badf("%s", strings.Join(p.problems, "\n"))
	}
	s := &step{run: r, line: r.current, out: &r.output}
	if slices.Contains(p.commands, "on") {
		s.input, r.stdin = r.stdin, nil
	}
	err := s.perform(p.action)
	if isFailure(err) && s.record != nil {
		return s.record(err)
	}
	return err
}

// judge decides the run by the error that ended the script, and by what happened unasked.
func (r *run) judge(err error) Report {
	ended, line := err, r.current
	if isSkip(err) {
		err = cmp.Or(r.stepFailure(), err)
	}
	if late, ok := errors.AsType[*stepError](err); ok {
		line = late.line
	} else if failed := r.failedStep(); failed != nil && isFailure(err) {
		err = fmt.Errorf("%w\nbefore that, the step of line %d failed: %w", err, failed.line.Number, failed.err)
	}
	switch unasked := r.world.Err(); {
	case unasked == nil || errors.Is(err, unasked):
	case err == nil || isSkip(err):
		err, line = unasked, Line{}
	default:
		err = fmt.Errorf("%w\n%w", unasked, err)
	}

	switch bug := r.knownBug; {
	case bug != nil && err == nil:
		err, line = fmt.Errorf("the known bug %s did not show; if it is fixed, remove this line or put it under a condition", bug.url), bug.line
	case bug != nil && isFailure(err):
		otherLine, other := r.besidesBug(ended, line)
		if other == nil {
			_, causes := outcome.Of(err, line.lastCommand())
			shown := reports.Outcome{Status: reports.Pass, Line: line.Number, Command: line.Raw, Message: err.Error(), KnownBug: bug.url}
			return Report{Outcome: shown, Causes: causes}
		}
		err, line = other, otherLine
	case err == nil && !r.asserted.Load():
		err = skipError("the run asserted nothing: each assertion is under try, under a condition that does not hold, or in a step that never fired")
	}
	if err == nil {
		return Report{Outcome: reports.Outcome{Status: reports.Pass}}
	}
	if isFailure(err) {
		err = outcome.With(err, r.world.Breaches()...)
	}
	var report Report
	report.Outcome, report.Causes = outcome.Of(err, line.lastCommand())
	report.Outcome.Line, report.Outcome.Command = line.Number, line.Raw
	if isSkip(err) && !errors.Is(err, outcome.ErrHarness) {
		report.Outcome.Status, report.Outcome.BadInput = reports.Skip, false
	}
	return report
}
