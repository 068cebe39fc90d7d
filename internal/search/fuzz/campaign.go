// Package fuzz searches runs for failures, and turns each into a short plain scenario.
// The runs are those of one scenario, or of the scenarios that [Setups] makes.
//
// A campaign plays schedules (package schedule): those that seeds give and, if it has a
// [Store], also mutants of the ones that reached something new, which its corpus keeps. Each cause
// of a failed run has a typed symptom. Those with one symptom are one finding, unless they
// need other kinds of fault. A finding's first run is shrunk, written out with plain
// lines in place of "anytime" and "chaos", and run once more to prove that the text fails
// in the same way. The package prints nothing.
package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/etcdsim/etcdsim/internal/etcd/points"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/reports"
)

const (
	// lag is how many runs may be under way. A run learns only from those that
	// are this far behind it, so the number of jobs changes no result.
	lag = 64
	// A campaign ends once the harness has failed in maxFaults of the last faultWindow
	// runs. It reports the first maxFaults of all.
	maxFaults   = 10
	faultWindow = 100
	// saveEvery is how many runs a campaign that is killed can lose of its corpus.
	saveEvery = 1000
)

// Options describe a campaign. It ends at the first limit that is not zero.
type Options struct {
	Runner   *runner.Runner
	Scenario *runner.Scenario
	Setups   Setups // in place of Scenario

	Seed          uint64 // the first; zero for the scenario's own
	Shard, Shards int    // this campaign takes every Shards-th seed, from offset Shard
	Jobs          int

	Runs     int
	Time     time.Duration // of the wall; shrinking may take longer
	Findings int

	ShrinkRuns int // about how many runs a finding gets to become small; DefaultShrinkRuns if zero
	Known      []Known
	Store      *Store // without one, every run is a plain seed

	// These may be nil. Their calls do not overlap.
	OnRun      func(*Summary)
	OnSighting func(*Finding)              // at its first run
	OnShrink   func(*Finding)              // before it is shrunk
	OnFinding  func(*Finding) error        // once it is shrunk; an error ends the campaign
	OnError    func(*reports.Result) error // a fault of the harness
}

// A Summary is the state of a campaign.
type Summary struct {
	Runs, Failures, Errors int
	Idle                   int // runs whose load checked nothing, and that had no failure besides
	ShrinkRuns             int // beside Runs
	Findings               []*Finding
	Known                  []Known
	Orderings              int  // distinct orders of starts, exits, faults, records and elections
	MoreOrderings          bool // there were too many to count
	Fired                  map[schedule.Act]int
	Reached                points.Counts
	Simulated, Wall        time.Duration
}

// A StopError is a run after which the others would be of no use: the scenario
// is bad or skips itself, or the harness fails.
type StopError struct{ Result *reports.Result }

func (e *StopError) Error() string { return e.Result.Message }

// An attempt is a run, reduced to what a campaign keeps of it.
type attempt struct {
	input
	index       int
	wall        time.Duration   // into the campaign
	result      *reports.Result // without events, unless its status is Error
	made        schedule.Schedule
	causes      []cause
	ingredients ingredients
	traits      traits
	cutShort    bool // so made lacks the lines that would have followed
}

type campaign struct {
	Options
	began     time.Time
	summary   Summary
	corpus    corpus
	orderings map[uint64]struct{}
	variants  map[causeKey][]*Finding
	faults    []int // the latest runs in which the harness failed
}

// Run returns what was found so far when ctx ends, and with any error.
func Run(ctx context.Context, opts Options) (*Summary, error) {
	c := newCampaign(opts)
	err := c.search(ctx)
	err = errors.Join(err, c.saveCorpus(), c.shrinkTheRest(ctx))
	c.summary.Wall = time.Since(c.began)
	return &c.summary, err
}

// FirstSeed returns the seed that the campaign counts from.
func (o *Options) FirstSeed() uint64 {
	if o.Scenario == nil {
		return max(o.Seed, 1)
	}
	return cmp.Or(o.Seed, o.Scenario.Script.Seed, 1)
}

func newCampaign(opts Options) *campaign {
	opts.Jobs, opts.Shards = min(max(opts.Jobs, 1), lag), max(opts.Shards, 1)
	opts.Seed, opts.ShrinkRuns = opts.FirstSeed(), cmp.Or(opts.ShrinkRuns, DefaultShrinkRuns)
	c := &campaign{Options: opts, began: time.Now(), orderings: map[uint64]struct{}{}, variants: map[causeKey][]*Finding{}}
	c.summary.Fired, c.summary.Known = map[schedule.Act]int{}, slices.Clone(opts.Known)
	if opts.Store != nil {
		c.corpus.stored = opts.Store.inputs
	}
	return c
}

func (c *campaign) search(ctx context.Context) error {
	var running errgroup.Group
	running.SetLimit(c.Jobs)
	defer running.Wait() //nolint:errcheck // no run returns an error
	searching, stop := context.WithCancel(ctx)
	defer stop()
	if c.Time > 0 {
		defer time.AfterFunc(c.Time, stop).Stop()
	}
	var pending []chan attempt
	for next := 0; searching.Err() == nil; {
		more := (c.Runs == 0 || next < c.Runs) && len(pending) < lag
		if more && (len(pending) == 0 || len(pending[0]) == 0) {
			in, err := c.inputAt(next)
			if err != nil {
				return err
			}
			index, done := next, make(chan attempt, 1)
			next, pending = next+1, append(pending, done)
			running.Go(func() error {
				a := play(searching, c.Runner, in)
				a.index = index
				done <- a
				return nil
			})
			continue
		}
		if len(pending) == 0 {
			break
		}
		a := <-pending[0]
		pending = pending[1:]
		if a.result.Status == reports.Error && searching.Err() != nil {
			break
		}
		if err := c.learn(a); err != nil || c.hasEnough() {
			return err
		}
		if err := c.shrinkIfDue(ctx); err != nil {
			return err
		}
	}
	return nil
}

// seedOf skips zero, which is no seed, if the numbers wrap around.
func (c *campaign) seedOf(index int) uint64 {
	return max(1, c.Seed+uint64(index)*uint64(c.Shards)+uint64(c.Shard))
}

func (c *campaign) inputAt(index int) (input, error) {
	plain := schedule.Schedule{Seed: c.seedOf(index)}
	if c.Store != nil {
		in, err := c.corpus.next(index, plain.Seed)
		if in != nil {
			return *in, err
		}
	}
	if c.Setups == nil {
		return input{scenario: c.Scenario, given: plain}, nil
	}
	return inputOf(c.Setups.Draw(plain.Seed), plain)
}

func play(ctx context.Context, r *runner.Runner, in input) attempt {
	job := in.job()
	job.Counts = new(points.Counts)
	result := r.Run(ctx, job)
	a := attempt{input: in, result: result, made: *job.Choices}
	if a.result.Status == reports.Fail {
		a.causes, a.ingredients = causesOf(*job.Causes, a.result), ingredientsOf(a.setup, a.made)
	}
	if a.result.Status != reports.Error {
		a.traits, a.result.Events = traitsOf(a.result.Events), nil
		a.traits.counts = *job.Counts
	}
	return a
}

func (c *campaign) learn(a attempt) error {
	s := &c.summary
	c.count(a)
	// What lies near a failure is mostly that failure again, but there may be little else.
	if c.Store != nil && (a.result.Status == reports.Pass || len(a.causes) > 0 && 2*s.Failures > s.Runs) {
		c.corpus.add(a)
	}
	if s.Runs%saveEvery == 0 {
		if err := c.saveCorpus(); err != nil {
			return err
		}
	}
	if c.OnRun != nil {
		c.OnRun(s)
	}
	switch status := a.result.Status; {
	case status == reports.Fail:
		a.wall, a.traits = s.Wall, traits{}
		for _, one := range a.causes {
			c.sort(sighting{a, one})
		}
		return nil
	case status == reports.Pass || status == reports.Skip && a.index > 0 && a.setup == nil:
		return nil
	}
	return c.fault(a)
}

func (c *campaign) count(a attempt) {
	s := &c.summary
	s.Runs++
	if len(a.causes) > 0 {
		s.Failures++
	} else if a.result.Status == reports.Fail {
		s.Idle++
	}
	s.Simulated += time.Duration(a.result.SimulatedSeconds * float64(time.Second))
	for _, p := range a.made.Plans {
		for act, n := range p.Fired {
			s.Fired[act] += n
		}
	}
	s.Reached.Add(a.traits.counts)
	if len(c.orderings) < maxOrderings {
		c.orderings[a.traits.ordering] = struct{}{}
	}
	s.Orderings, s.MoreOrderings = len(c.orderings), len(c.orderings) == maxOrderings
	s.Wall = time.Since(c.began)
}

// fault deals with a run that has no verdict.
func (c *campaign) fault(a attempt) error {
	c.summary.Errors++
	c.faults = append(slices.DeleteFunc(c.faults, func(index int) bool { return index <= a.index-faultWindow }), a.index)
	if a.setup != nil { // the scenario is ours, and in no file yet
		a.result.Status, a.result.BadInput = reports.Error, false
		a.result.Source = fmt.Sprintf("%sseed %d\n", a.scenario.Source, a.given.Seed)
		if len(a.made.Plans) > 0 && len(a.made.Plans[0].Lines) > 0 {
			a.result.Source = plainText(a.scenario, a.made)
		}
	}
	if len(c.faults) == maxFaults || a.setup == nil && (a.index == 0 || a.result.BadInput) {
		return &StopError{a.result}
	}
	if c.OnError != nil && c.summary.Errors <= maxFaults {
		return c.OnError(a.result)
	}
	return nil
}

func (c *campaign) saveCorpus() error {
	if c.Store == nil {
		return nil
	}
	if err := c.Store.save(c.corpus.inputs()); err != nil {
		return fmt.Errorf("saving the corpus: %w", err)
	}
	return nil
}
