// Package fuzz searches the runs of one scenario for failures, and turns each
// into a short plain scenario.
//
// A campaign plays schedules (package schedule): at first those that seeds give, and then
// also mutants of the ones that reached something new, which its corpus keeps. Failures
// with one typed cause are one finding. The first of them is shrunk, written out with plain
// lines in place of "anytime" and "chaos", and run once more to prove that the text fails
// in the same way. The package prints nothing.
package fuzz

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

const (
	// lag is how many runs may be under way. A run learns only from those that
	// are this far behind it, so the number of jobs changes no result.
	lag = 64
	// maxFaults ends a campaign in which the harness keeps failing.
	maxFaults = 10
)

// Options describe a campaign. It ends at the first limit that is not zero.
type Options struct {
	Runner   *runner.Runner
	Scenario *runner.Scenario

	Seed          uint64 // the first; zero for the scenario's own
	Shard, Shards int    // this campaign takes every Shards-th seed, from offset Shard
	Jobs          int

	Runs     int
	Time     time.Duration // of the wall; a finding that is being shrunk may take longer
	Findings int

	ShrinkRuns int // about how many runs a finding gets to become small; DefaultShrinkRuns if zero

	// These may be nil. Their calls do not overlap.
	OnRun     func(*Summary)
	OnFailure func(cause string)          // a new one, before it is shrunk
	OnFinding func(*Finding) error        // an error ends the campaign
	OnError   func(*reports.Result) error // a fault of the harness
}

// A Summary is the state of a campaign.
type Summary struct {
	Runs, Failures, Errors int
	Findings               []*Finding
	Orderings              int  // distinct orders of starts, exits, faults, records and elections
	MoreOrderings          bool // there were too many to count
	Fired                  map[schedule.Act]int
	Simulated, Wall        time.Duration
}

// A StopError is a run after which the others would be of no use: the scenario
// is bad or skips itself, or the harness fails.
type StopError struct{ Result *reports.Result }

func (e *StopError) Error() string { return e.Result.Message }

// An attempt is a run, reduced to what a campaign keeps of it.
type attempt struct {
	index  int
	result *reports.Result // without events, unless its status is Error
	made   schedule.Schedule
	cause  cause
	traits traits
}

type campaign struct {
	Options
	began   time.Time
	summary Summary
	corpus  corpus
	causes  map[causeKey]*Finding
}

// Run returns what was found so far when ctx ends, and with any error.
func Run(ctx context.Context, opts Options) (*Summary, error) {
	opts.Jobs, opts.Shards = min(max(opts.Jobs, 1), lag), max(opts.Shards, 1)
	opts.Seed = cmp.Or(opts.Seed, opts.Scenario.Script.Seed, 1)
	c := &campaign{Options: opts, began: time.Now(), causes: map[causeKey]*Finding{}}
	c.summary.Fired = map[schedule.Act]int{}
	err := c.search(ctx)
	c.summary.Wall = time.Since(c.began)
	return &c.summary, err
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
			index, given, done := next, c.corpus.next(next, c.seedOf(next)), make(chan attempt, 1)
			next, pending = next+1, append(pending, done)
			running.Go(func() error {
				a := play(searching, c.Runner, c.Scenario, given)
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
		if err := c.learn(ctx, a); err != nil || c.Findings > 0 && len(c.summary.Findings) >= c.Findings {
			return err
		}
	}
	return nil
}

// seedOf skips zero, which is no seed, if the numbers wrap around.
func (c *campaign) seedOf(index int) uint64 {
	return max(1, c.Seed+uint64(index)*uint64(c.Shards)+uint64(c.Shard))
}

func play(ctx context.Context, r *runner.Runner, s *runner.Scenario, given schedule.Schedule) attempt {
	a := attempt{made: given}
	var why outcome.Cause
	a.result = r.Run(ctx, runner.Job{Scenario: s, Seed: given.Seed, Choices: &a.made, Cause: &why})
	if a.result.Status == reports.Fail {
		a.cause = causeOf(why, a.result)
	}
	if a.result.Status != reports.Error {
		a.traits, a.result.Events = traitsOf(a.result.Events), nil
	}
	return a
}

func (c *campaign) learn(ctx context.Context, a attempt) error {
	s := &c.summary
	s.Runs++
	s.Simulated += time.Duration(a.result.SimulatedSeconds * float64(time.Second))
	for _, p := range a.made.Plans {
		for act, n := range p.Fired {
			s.Fired[act] += n
		}
	}
	c.corpus.add(a)
	s.Orderings, s.MoreOrderings = len(c.corpus.orderings), len(c.corpus.orderings) == maxOrderings
	s.Wall = time.Since(c.began)
	if c.OnRun != nil {
		c.OnRun(s)
	}
	switch status := a.result.Status; {
	case status == reports.Fail:
		return c.failed(ctx, a)
	case status == reports.Pass || status == reports.Skip && a.index > 0:
		return nil
	}
	s.Errors++
	if a.index == 0 || a.result.BadInput || s.Errors == maxFaults {
		return &StopError{a.result}
	}
	if c.OnError != nil {
		return c.OnError(a.result)
	}
	return nil
}

func (c *campaign) failed(ctx context.Context, a attempt) error {
	s := &c.summary
	s.Failures++
	if known := c.causes[a.cause.key]; known != nil {
		known.Count++
		return nil
	}
	if c.OnFailure != nil {
		c.OnFailure(a.cause.title)
	}
	f := c.finding(ctx, a)
	f.Run, f.Wall = s.Runs, s.Wall
	c.causes[a.cause.key], s.Findings = f, append(s.Findings, f)
	if c.OnFinding != nil {
		return c.OnFinding(f)
	}
	return nil
}
