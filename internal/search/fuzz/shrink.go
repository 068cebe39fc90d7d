package fuzz

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/search/shrink"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// textRuns is about how many runs it takes to drop a finding's needless lines.
const textRuns = 15

// A shrinker looks for simpler runs with one symptom.
type shrinker struct {
	runner *runner.Runner
	jobs   int
	stages []sighting // each is simpler than the one before
	spent  int        // runs, as one job would have made them
	wasted int        // runs of a search that was given up
	hasty  bool       // runs end as soon as they show the symptom
}

// shrink gives a finding its text, and returns how many runs that took. It stops
// when ctx ends, but still checks what it has.
func (o *Options) shrink(ctx context.Context, f *Finding, budget int) (spent int) {
	sh := &shrinker{runner: o.Runner, jobs: max(o.Jobs, 1), stages: []sighting{*f.first}}
	foundBy := "fuzzing " + filepath.Base(f.first.scenario.Path)
	if f.first.setup == nil {
		sh.hurry(ctx, func() {
			sh.thin(ctx, budget*7/10)
			sh.polish(ctx, budget)
		})
	} else {
		foundBy = "hunting"
		// A run that drops a line gains the most, so a small budget keeps more for those.
		until := budget - min(textRuns, budget/3)
		sh.hurry(ctx, func() {
			sh.thin(ctx, until*55/100)
			sh.shrinkSetup(ctx, until*85/100)
			sh.polish(ctx, until)
		})
		sh.shrinkText(ctx, budget)
	}
	f.Needs, f.first = sh.best().ingredients, nil
	for _, stage := range slices.Backward(sh.stages) {
		if stage.cutShort {
			if !sh.complete(ctx, stage) {
				continue
			}
			stage = sh.best()
		}
		stage.cause.needs = stage.ingredients
		text := header(foundBy, o.Runner.Version(), stage.cause) + plainText(stage.scenario, stage.made)
		if sh.prove(context.WithoutCancel(ctx), f, stage, text) {
			break
		}
	}
	return sh.spent + sh.wasted
}

// hurry searches with runs that end at the symptom, and then plays the best to its end.
// It searches again with whole runs if that shows more than the short ones did.
func (sh *shrinker) hurry(ctx context.Context, search func()) {
	sh.hasty = true
	search()
	sh.hasty = false
	short := sh.best()
	if !short.cutShort {
		return
	}
	choices := func(s sighting) int { return len(s.made.Moments) + len(s.made.Plans) }
	switch {
	case !sh.complete(ctx, short): // a later line excuses the symptom
		sh.stages = slices.DeleteFunc(sh.stages, func(s sighting) bool { return s.cutShort })
		sh.wasted, sh.spent = sh.spent, 0
		search()
	case choices(sh.best()) > choices(short):
		search()
	}
}

// complete plays a stage to its end, and makes that the best if it still has the symptom.
func (sh *shrinker) complete(ctx context.Context, stage sighting) bool {
	return sh.try(context.WithoutCancel(ctx), []input{{stage.setup, stage.scenario, stage.made}}) == 0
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
	jobs := make([]runner.Job, len(candidates))
	for i, in := range candidates {
		jobs[i] = in.job()
		if sh.hasty {
			key := sh.best().cause.key
			jobs[i].Shortcut = &runner.Shortcut{Until: outcome.Cause{Kind: key.kind, Subject: key.subject}}
		}
	}
	at := 0
	for result := range sh.runner.RunAll(ctx, slices.Values(jobs), sh.jobs) {
		sh.spent++
		in, job := candidates[at], jobs[at]
		got, ok := sh.symptomIn(*job.Causes, result)
		cutShort := job.Shortcut != nil && job.Shortcut.Taken
		if !ok && cutShort { // another panic came first
			job, cutShort = in.job(), false
			result = sh.runner.Run(ctx, job)
			sh.spent++
			got, ok = sh.symptomIn(*job.Causes, result)
		}
		if ok {
			a := attempt{input: in, made: *job.Choices, ingredients: ingredientsOf(in.setup, *job.Choices), cutShort: cutShort}
			sh.stages = append(sh.stages, sighting{a, got})
			return at
		}
		at++
	}
	return -1
}

// job returns a run that fills in its Choices and Causes.
func (in input) job() runner.Job {
	return runner.Job{Scenario: in.scenario, Seed: in.given.Seed, Choices: new(in.given), Causes: new([]outcome.Cause)}
}

// schedules returns a search that goes on until that many runs are spent in all.
func (sh *shrinker) schedules(ctx context.Context, until int) *shrink.Shrinker {
	from := sh.best()
	search := shrink.New(from.made, func(schedules []schedule.Schedule) (int, schedule.Schedule) {
		var candidates []input
		for _, s := range schedules {
			candidates = append(candidates, input{from.setup, from.scenario, s})
		}
		at := sh.try(ctx, candidates)
		return at, sh.best().made
	})
	search.Left = until - sh.spent
	return search
}

func (sh *shrinker) thin(ctx context.Context, until int) {
	sh.schedules(ctx, until).Thin(sh.best().cause.at)
}

// polish ends with a run that drops the points which never fired, whatever is left of the budget.
func (sh *shrinker) polish(ctx context.Context, until int) {
	sh.schedules(ctx, until).Polish()
	best := sh.best()
	lean := shrink.WithoutIdlePoints(best.made)
	if !slices.EqualFunc(lean.Plans, best.made.Plans, func(a, b schedule.Plan) bool { return len(a.Intents) == len(b.Intents) }) {
		sh.try(ctx, []input{{best.setup, best.scenario, lean}})
	}
}

// shrinkSetup goes through the simpler setups once, or until that many runs are spent in all.
func (sh *shrinker) shrinkSetup(ctx context.Context, until int) {
	for from := 0; sh.spent < until; {
		best := sh.best()
		var candidates []input
		var origins []int
		for i, setup := range best.setup.Simpler() {
			in, err := input{best.setup, best.scenario, shrink.WithoutIdlePoints(best.made)}.under(setup)
			if i < from || err != nil {
				continue
			}
			candidates, origins = append(candidates, in), append(origins, i)
			// What a finding needs tells it from others, so that is not left to one run's chance.
			if len(setup.Ingredients()) < len(best.setup.Ingredients()) {
				in.given = shrink.Shaken(in.given, 1)
				candidates, origins = append(candidates, in), append(origins, i)
			}
		}
		at := sh.try(ctx, candidates[:min(len(candidates), until-sh.spent)])
		if at < 0 {
			return
		}
		from = origins[at]
	}
}

// shrinkText drops needless lines from the plain text, the last first. It comes last, as its stages have no plan.
func (sh *shrinker) shrinkText(ctx context.Context, until int) {
	start := sh.best()
	search := shrink.Search[[]string]{
		Best: strings.Split(strings.TrimSpace(plainText(start.scenario, start.made)), "\n"),
		Left: until - sh.spent,
		Key:  func(lines []string) string { return strings.Join(lines, "\n") },
		Try: func(texts [][]string) (int, []string) {
			var candidates []input
			var kept []int
			for i, lines := range texts {
				if plain, err := start.scenario.WithSource(HuntName, []byte(strings.Join(lines, "\n")+"\n")); err == nil {
					candidates, kept = append(candidates, input{scenario: plain, given: schedule.Schedule{Seed: start.made.Seed}}), append(kept, i)
				}
			}
			at := sh.try(ctx, candidates)
			if at < 0 {
				return at, nil
			}
			sh.stages[len(sh.stages)-1].ingredients = start.ingredients
			return kept[at], texts[kept[at]]
		},
	}
	dropLines(&search, start.cause.key.kind)
}
