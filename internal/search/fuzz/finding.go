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
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// DefaultShrinkRuns is enough for most findings to reach their smallest form.
const DefaultShrinkRuns = 300

// A Finding is the failures with one cause.
type Finding struct {
	Cause string        // one line
	Name  string        // for its file; the same for the same cause
	Count int           // of the runs that failed this way
	Run   int           // the first of them, counted from 1
	Wall  time.Duration // into the campaign, at that run

	// Source is a scenario that fails this way under its own seed, and Result is
	// its run. If no text does so, which a scenario that depends on more than its
	// seed can cause, Source is nil and Result is the run that was found.
	Source   []byte
	Commands int // in Source
	Result   *reports.Result
}

// One makes a single run, and returns a finding if that fails. Of the limits in
// opts only Time counts, and it bounds the shrinking.
func One(ctx context.Context, opts Options, given schedule.Schedule) (*reports.Result, *Finding) {
	a := play(ctx, opts.Runner, opts.Scenario, given)
	if a.result.Status != reports.Fail {
		return a.result, nil
	}
	if opts.Time > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, opts.Time)
		defer stop()
	}
	return a.result, opts.finding(ctx, a)
}

// finding stops shrinking when ctx ends, but still checks what it has.
func (o *Options) finding(ctx context.Context, a attempt) *Finding {
	stages := []attempt{a}
	schedule.Shrink(a.made, cmp.Or(o.ShrinkRuns, DefaultShrinkRuns), func(candidates []schedule.Schedule) (int, schedule.Schedule) {
		stage := o.firstFailure(ctx, candidates, a.cause)
		if stage.index >= 0 {
			stages = append(stages, stage)
		}
		return stage.index, stage.made
	})
	f := &Finding{
		Cause: a.cause.title, Count: 1, Result: a.result,
		Name: fmt.Sprintf("%s-%06x.txtar", o.Scenario.Name(), a.cause.key.id()),
	}
	for _, stage := range slices.Backward(stages) {
		plain, err := o.Scenario.WithSource(f.Name, render(o.Scenario, stage.made, o.Runner.Version(), stage.cause))
		if err != nil {
			continue
		}
		var why outcome.Cause
		result := o.Runner.Run(context.WithoutCancel(ctx), runner.Job{Scenario: plain, Cause: &why})
		if got := causeOf(why, result); result.Status == reports.Fail && got.key == a.cause.key {
			f.Cause, f.Source, f.Commands, f.Result = got.title, plain.Source, len(plain.Script.Lines), result
			break
		}
	}
	return f
}

// firstFailure goes by the order of the candidates, not by which run ends first.
// Its index is negative if none fails that way.
func (o *Options) firstFailure(ctx context.Context, candidates []schedule.Schedule, want cause) attempt {
	made, why := slices.Clone(candidates), make([]outcome.Cause, len(candidates))
	jobs := func(yield func(runner.Job) bool) {
		for i := range made {
			if !yield(runner.Job{Scenario: o.Scenario, Seed: made[i].Seed, Choices: &made[i], Cause: &why[i]}) {
				return
			}
		}
	}
	at := 0
	for result := range o.Runner.RunAll(ctx, jobs, max(o.Jobs, 1)) {
		if got := causeOf(why[at], result); result.Status == reports.Fail && got.key == want.key {
			return attempt{index: at, made: made[at], cause: got}
		}
		at++
	}
	return attempt{index: -1}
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
