// Package survive tries the common failures on a scenario that ends in a healthy cluster.
//
// A first run shows what the deployment has: members, services, addresses, records and
// certificates. Each failure is then a scenario of its own, which is the user's with some
// lines added, so a saved row is exactly what ran. The package reads only the events of
// those runs, and prints nothing.
package survive

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

// The defaults of [Options].
const (
	DefaultLasts    = time.Minute
	DefaultPatience = 2 * time.Minute
)

// Options say what to try.
type Options struct {
	Runner   *runner.Runner
	Scenario *runner.Scenario
	Seed     uint64        // zero for the scenario's own
	Lasts    time.Duration // each failure
	Patience time.Duration // how long the cluster then has to come back
	Only     []string      // names of failures or of rows; none means all
	Jobs     int
}

// An UnfitError says that the scenario does not end in a cluster that takes writes.
type UnfitError struct{ Result *reports.Result }

func (e *UnfitError) Error() string {
	return e.Result.Scenario + " does not end in a healthy cluster that takes writes, so no failure was tried"
}

// A Plan is the failures that fit a deployment.
type Plan struct {
	reports.Survival // without rows

	opts   Options
	trials []trial
}

// A trial is one row, ready to run.
type trial struct {
	outage
	scenario *runner.Scenario
}

// Prepare runs the scenario once. If that does not pass, the error is an *UnfitError.
func Prepare(ctx context.Context, opts Options) (*Plan, error) {
	opts.Seed = cmp.Or(opts.Seed, opts.Scenario.Script.Seed, 1)
	draft := script.NewDraft(opts.Scenario.Source, opts.Scenario.Script)
	first, err := opts.Scenario.WithSource(opts.Scenario.Path, draft.Bytes("settle", "eventually converged", "writes start", "sleep 1s", "writes stop"))
	if err != nil {
		return nil, err
	}
	result := opts.Runner.Run(ctx, runner.Job{Scenario: first, Seed: opts.Seed})
	if result.Status != reports.Pass || result.KnownBug != "" {
		if result.Line > len(draft.Lines) {
			result.Line = 0 // the user's file has no such line
		}
		return nil, cmp.Or(ctx.Err(), error(&UnfitError{result}))
	}
	d := deploymentOf(result.Events)
	p := &Plan{opts: opts, Survival: reports.Survival{
		Scenario: opts.Scenario.Path, Etcd: result.Etcd, Seed: opts.Seed, Members: d.members, Lasts: opts.Lasts, Patience: opts.Patience,
		Guesses: d.guesses,
	}}
	var outages []outage
	outages, p.Untried = d.outages(opts.Lasts)
	if outages, err = choose(outages, opts.Only); err != nil {
		return nil, fmt.Errorf("%w%s", err, strings.Join(append([]string{""}, p.Untried...), "\n"))
	}
	if len(opts.Only) > 0 {
		p.Untried = nil
	}
	draft.SetSeed(opts.Seed)
	for _, b := range outages {
		name := opts.Scenario.Name() + "-" + b.row.Name() + ".txtar"
		scenario, err := opts.Scenario.WithSource(name, draft.Bytes(d.lines(b, opts.Patience)...))
		if err != nil {
			return nil, err
		}
		p.trials = append(p.trials, trial{b, scenario})
	}
	return p, nil
}

// choose refuses a name that stands for no row.
func choose(outages []outage, only []string) ([]outage, error) {
	goesBy := func(b outage, name string) bool {
		return strings.EqualFold(name, string(b.row.Failure)) || strings.EqualFold(name, b.row.Name())
	}
	for _, name := range only {
		if !slices.ContainsFunc(outages, func(b outage) bool { return goesBy(b, name) }) {
			var failures []string
			for _, b := range outages {
				failures = append(failures, string(b.row.Failure))
			}
			return nil, fmt.Errorf("there is no row %q; name a failure out of %s, or one row, such as %s",
				name, strings.Join(slices.Compact(failures), ", "), outages[0].row.Name())
		}
	}
	return slices.DeleteFunc(outages, func(b outage) bool {
		return len(only) > 0 && !slices.ContainsFunc(only, func(name string) bool { return goesBy(b, name) })
	}), nil
}

// Len returns the number of rows.
func (p *Plan) Len() int { return len(p.trials) }

// Run yields each row with its run, in the order of the table. It yields no more once ctx has ended.
func (p *Plan) Run(ctx context.Context) iter.Seq2[reports.SurvivalRow, *reports.Result] {
	jobs := make([]runner.Job, len(p.trials))
	for i, t := range p.trials {
		jobs[i].Scenario = t.scenario
	}
	return func(yield func(reports.SurvivalRow, *reports.Result) bool) {
		next := 0
		for result := range p.opts.Runner.RunAll(ctx, slices.Values(jobs), p.opts.Jobs) {
			if !yield(p.trials[next].judge(result), result) {
				return
			}
			next++
		}
	}
}
