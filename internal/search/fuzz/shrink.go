package fuzz

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// setupSeeds is how many seeds a simpler setup gets, since any change to it reshuffles the run.
const setupSeeds = 3

// A shrinker looks for simpler runs with one symptom.
type shrinker struct {
	runner *runner.Runner
	jobs   int
	stages []sighting // each is simpler than the one before
	spent  int        // runs, as one job would have made them
}

// shrink gives a finding its text, and returns how many runs that took. It stops
// when ctx ends, but still checks what it has.
func (o *Options) shrink(ctx context.Context, f *Finding, budget int) (spent int) {
	sh := &shrinker{runner: o.Runner, jobs: max(o.Jobs, 1), stages: []sighting{*f.first}}
	foundBy := "fuzzing " + filepath.Base(f.first.scenario.Path)
	if f.first.setup == nil {
		sh.shrinkSchedule(ctx, budget)
	} else {
		foundBy = "hunting"
		sh.shrinkSchedule(ctx, budget*55/100)
		if sh.shrinkSetup(ctx, budget*8/10) {
			sh.shrinkSchedule(ctx, budget*9/10-sh.spent)
		}
		sh.shrinkText(ctx, budget)
	}
	f.Needs, f.first = sh.best().ingredients, nil
	for _, stage := range slices.Backward(sh.stages) {
		stage.cause.needs = stage.ingredients
		text := header(foundBy, o.Runner.Version(), stage.cause) + plainText(stage.scenario, stage.made)
		if sh.prove(context.WithoutCancel(ctx), f, stage, text) {
			break
		}
	}
	return sh.spent
}

// prove runs a text as "etcdsim run" would, and makes it the finding's if it has the symptom.
func (sh *shrinker) prove(ctx context.Context, f *Finding, stage sighting, text string) bool {
	plain, err := stage.scenario.WithSource(f.Name, []byte(text))
	if err != nil {
		return false
	}
	var given []outcome.Cause
	result := sh.runner.Run(ctx, runner.Job{Scenario: plain, Causes: &given})
	got, ok := sh.symptomIn(given, result)
	if !ok {
		return false
	}
	if first := causeOf(append(given, outcome.Cause{})[0], result); first.key != got.key {
		result.Message = "this finding is: " + got.title + "\nthe run has more than that:\n" + result.Message
	}
	if len(got.stack) > 0 {
		result.Message += "\nthe stack of the panic:\n" + strings.Join(got.stack, "\n")
	}
	f.Cause, f.Stack, f.Needs = got.title, got.stack, stage.ingredients
	f.Source, f.Commands, f.Result = plain.Source, len(plain.Script.Lines), result
	return true
}

func (sh *shrinker) best() sighting { return sh.stages[len(sh.stages)-1] }

func (sh *shrinker) symptomIn(given []outcome.Cause, result *reports.Result) (cause, bool) {
	if result.Status == reports.Fail {
		for _, c := range causesOf(given, result) {
			if c.key == sh.best().cause.key {
				return c, true
			}
		}
	}
	return cause{}, false
}

// try makes the first candidate that has the symptom the best, and returns its index, or else -1.
// It goes by the order of the candidates, not by which run ends first.
func (sh *shrinker) try(ctx context.Context, candidates []input) int {
	made, given := make([]schedule.Schedule, len(candidates)), make([][]outcome.Cause, len(candidates))
	jobs := func(yield func(runner.Job) bool) {
		for i, in := range candidates {
			made[i] = in.given
			if !yield(runner.Job{Scenario: in.scenario, Seed: in.given.Seed, Choices: &made[i], Causes: &given[i]}) {
				return
			}
		}
	}
	at := 0
	for result := range sh.runner.RunAll(ctx, jobs, sh.jobs) {
		sh.spent++
		if got, ok := sh.symptomIn(given[at], result); ok {
			a := attempt{input: candidates[at], made: made[at], ingredients: ingredientsOf(made[at])}
			sh.stages = append(sh.stages, sighting{a, got})
			return at
		}
		at++
	}
	return -1
}

func (sh *shrinker) shrinkSchedule(ctx context.Context, budget int) {
	from := sh.best()
	// Two runs are enough to drop the points that never fired.
	schedule.Shrink(from.made, max(budget, 2), func(schedules []schedule.Schedule) (int, schedule.Schedule) {
		var candidates []input
		for _, s := range schedules {
			candidates = append(candidates, input{from.setup, from.scenario, s})
		}
		at := sh.try(ctx, candidates)
		return at, sh.best().made
	})
}

// shrinkSetup goes through the simpler setups once, or until that many runs are spent in all.
func (sh *shrinker) shrinkSetup(ctx context.Context, until int) (progress bool) {
	for from := 0; sh.spent < until; progress = true {
		best := sh.best()
		simpler := best.setup.Simpler()
		var candidates []input
		for _, setup := range simpler[min(from, len(simpler)):] {
			in, err := input{best.setup, best.scenario, best.made}.under(setup)
			if err != nil {
				return progress
			}
			for i := range uint64(setupSeeds) {
				in.given.Seed = max(1, best.made.Seed+i)
				candidates = append(candidates, in)
			}
		}
		at := sh.try(ctx, candidates[:min(len(candidates), until-sh.spent)])
		if at < 0 {
			break
		}
		from += at / setupSeeds
	}
	return progress
}

// shrinkText drops needless lines from the plain text, the last first. It comes last, as its stages have no plan.
func (sh *shrinker) shrinkText(ctx context.Context, until int) {
	start := sh.best()
	lines := joinSleeps(strings.Split(strings.TrimSpace(plainText(start.scenario, start.made)), "\n"))
	keep := func(lines []string) (input, error) {
		plain, err := start.scenario.WithSource(HuntName, []byte(strings.Join(lines, "\n")+"\n"))
		return input{scenario: plain, given: schedule.Schedule{Seed: start.made.Seed}}, err
	}
	for end, first := len(lines), true; sh.spent < until; first = false {
		var candidates []input
		var dropped []int
		for i, line := range slices.Backward(lines[:end]) {
			if !mayDrop(line, lines, start.cause.key.kind) {
				continue
			}
			if in, err := keep(slices.Delete(slices.Clone(lines), i, i+1)); err == nil {
				candidates, dropped = append(candidates, in), append(dropped, i)
			}
		}
		at := sh.try(ctx, candidates[:min(len(candidates), until-sh.spent)])
		if at < 0 {
			if in, err := keep(lines); first && err == nil { // its sleeps are still to be joined
				sh.try(ctx, []input{in})
			}
			break
		}
		end = dropped[at]
		lines = slices.Delete(lines, end, end+1)
	}
	for i := range sh.stages {
		if stage := &sh.stages[i]; stage.setup == nil {
			stage.ingredients = start.ingredients
		}
	}
}
