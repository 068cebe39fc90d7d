package fuzz

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// DefaultShrinkRuns is enough for most findings to reach their smallest form.
const DefaultShrinkRuns = 100

// A Finding is the failures with one cause.
type Finding struct {
	Cause   string        // one line
	Kind    outcome.Kind  // the guarantee that broke, or another way to fail
	Subject string        // narrows the kind
	Stack   []string      // of a panic
	Needs   []string      // the kinds of fault that its shrunk form has
	Name    string        // for its file; the same for the same cause
	Count   int           // of the runs that failed this way
	Run     int           // the first of them, counted from 1
	Wall    time.Duration // into the campaign, at that run

	// Source is a scenario that fails this way under its own seed, and Result is
	// its run. If no text does so, which a scenario that depends on more than its
	// seed can cause, Source is nil and Result is the run that was found.
	Source   []byte
	Commands int // in Source
	Result   *reports.Result

	// These are set until it is shrunk.
	first  *sighting
	doubts []sighting // of those that it counts, some that may turn out to be another finding
}

// One makes a single run, and returns a finding if that fails. Of the limits in
// opts only Time counts, and it bounds the shrinking.
func One(ctx context.Context, opts Options, given schedule.Schedule) (*reports.Result, *Finding) {
	a := play(ctx, opts.Runner, input{scenario: opts.Scenario, given: given})
	if len(a.causes) == 0 {
		return a.result, nil
	}
	if opts.Time > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, opts.Time)
		defer stop()
	}
	f := newFinding(sighting{a, a.causes[0]})
	opts.shrink(ctx, f, cmp.Or(opts.ShrinkRuns, DefaultShrinkRuns))
	return a.result, f
}

// A sighting is one cause in one run.
type sighting struct {
	attempt
	cause cause
}

func newFinding(s sighting) *Finding {
	return &Finding{
		Cause: s.cause.title, Kind: s.cause.key.kind, Subject: s.cause.key.subject, Stack: s.cause.stack,
		Name:  fmt.Sprintf("%s-%06x.txtar", s.scenario.Name(), s.cause.key.id()),
		Count: 1, Run: s.index + 1, Wall: s.wall, Result: new(*s.result), first: &s,
	}
}

// Save writes the finding into dir, and points its result there. It replaces no
// file: if its name is taken by another text, it gets a number.
func (f *Finding) Save(dir string, r *runner.Runner) (path string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	path = filepath.Join(dir, f.Name)
	for n := 2; ; n++ {
		if err = create(path, f.Source); !errors.Is(err, fs.ErrExist) {
			break
		}
		if old, readErr := os.ReadFile(path); readErr == nil && bytes.Equal(old, f.Source) {
			err = nil
			break
		}
		path = filepath.Join(dir, fmt.Sprint(strings.TrimSuffix(f.Name, ".txtar"), "-", n, ".txtar"))
	}
	if err != nil {
		return "", err
	}
	f.Result.Scenario, f.Result.Replay = path, r.Replay(path, f.Result.Seed)
	return path, nil
}

func create(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
