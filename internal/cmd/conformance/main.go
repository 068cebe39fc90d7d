// Command conformance runs scenarios on both engines with the same etcd, and lists
// those that end differently.
//
//	go run ./internal/cmd/conformance [flags] PATH...
//
// It exits with 1 on a difference or if too few scenarios can run on both, and
// with 2 if it cannot compare at all.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

type options struct {
	etcd, keep string
	jobs       int
	minShare   float64
	maxTime    time.Duration
	rerun      bool
}

func main() {
	var o options
	flag.StringVar(&o.etcd, "etcd", "", "the `release` or checkout of etcd")
	flag.StringVar(&o.keep, "keep", "", "save the logs and files of real runs under `DIR`")
	flag.IntVar(&o.jobs, "jobs", 4, "run `N` scenarios at once")
	flag.Float64Var(&o.minShare, "min-share", 80, "the `percent` of scenarios that must run on both engines")
	flag.DurationVar(&o.maxTime, "max-time", 10*time.Minute, "a scenario that simulates more time than this cannot run on both")
	flag.BoolVar(&o.rerun, "rerun", true, "run what differs once more, alone, since real runs that share a CPU may time out")
	flag.Parse()
	if flag.NArg() == 0 || o.jobs < 1 || o.maxTime <= 0 {
		fmt.Fprintln(os.Stderr, "usage: conformance [flags] PATH...\n-jobs and -max-time must be above zero")
		flag.PrintDefaults()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	comparisons, err := o.compareAll(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(2)
	}
	text, ok := summarize(comparisons, o.minShare)
	fmt.Print(text)
	if !ok {
		os.Exit(1)
	}
}

func progress(text string) { fmt.Fprintln(os.Stderr, text) }

func load(paths []string) (scenarios []*runner.Scenario, err error) {
	files, err := runner.Find(paths...)
	for _, file := range files {
		scenario, loadErr := runner.Load(file, script.Dialect{})
		scenarios, err = append(scenarios, scenario), errors.Join(err, loadErr)
	}
	return scenarios, err
}

func (o options) compareAll(ctx context.Context, paths []string) ([]comparison, error) {
	scenarios, err := load(paths)
	if err != nil {
		return nil, err
	}
	b := bench{options: o}
	if b.sim, err = runner.New(ctx, runner.Config{Etcd: o.etcd, Progress: progress}); err != nil {
		return nil, err
	}
	if b.real, err = runner.New(ctx, runner.Config{Engine: engine.Real, Etcd: o.etcd, TimeLimit: 2 * o.maxTime, Progress: progress}); err != nil {
		return nil, err
	}
	comparisons := make([]comparison, len(scenarios))
	var running errgroup.Group
	running.SetLimit(o.jobs)
	for i, scenario := range scenarios {
		running.Go(func() error {
			comparisons[i] = b.compare(ctx, scenario)
			return nil
		})
	}
	_ = running.Wait() // no job returns an error
	for i, first := range comparisons {
		if first.verdict != differs || !o.rerun {
			continue
		}
		if comparisons[i] = b.compare(ctx, scenarios[i]); comparisons[i].verdict == agrees {
			comparisons[i].verdict, comparisons[i].detail = agreesAlone, first.detail
		}
	}
	return comparisons, ctx.Err()
}

// A bench holds both engines.
type bench struct {
	options
	sim, real *runner.Runner
}

func (b bench) compare(ctx context.Context, s *runner.Scenario) comparison {
	if ctx.Err() != nil {
		return comparison{}
	}
	began, c := time.Now(), comparison{path: s.Path, verdict: oneEngine}
	switch sim := b.sim.Run(ctx, runner.Job{Scenario: s}); {
	case sim.Status == reports.Skip:
		c.detail = sim.Message
	case sim.SimulatedSeconds > b.maxTime.Seconds():
		c.detail = fmt.Sprintf("it would take %.0f s of real time", sim.SimulatedSeconds)
	default:
		c.verdict, c.detail = judge(s.Script, sim, b.real.Run(ctx, runner.Job{Scenario: s, Keep: b.keep}))
	}
	progress(fmt.Sprintf("%-13s %s (%.1f s)", c.verdict, c.path, time.Since(began).Seconds()))
	if c.verdict == differs && ctx.Err() == nil {
		progress(indent(c.detail))
	}
	return c
}
