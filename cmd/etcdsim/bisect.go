package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/bisect"
	"github.com/etcdsim/etcdsim/reports"
)

type bisectFlags struct {
	worldFlags
	from, to string
	seeds    int
	json     bool
}

func newBisect() *cobra.Command {
	f := bisectFlags{seeds: seedsPerRelease}
	cmd := &cobra.Command{
		Use:   "bisect [flags] --from VERSION --to VERSION FILE",
		Short: "Find the etcd release that fixed or broke a scenario",
		Long: `Bisect finds the release at which a scenario starts to pass, or starts to fail. A
release is bad if any seed fails. It steps over releases that cannot be had, built or run.

It exits with 0 if it finds the change, and with 2 if both ends agree.`,
		Example: "  etcdsim bisect --from v3.6.0 --to v3.6.6 restart.txtar",
		Args:    needsArgs("a scenario file"),
		RunE:    f.run,
	}
	f.register(cmd)
	f.registerEngine(cmd)
	cmd.Flags().Lookup("engine").Usage = "sim, or real for real processes"
	cmd.Flags().StringVar(&f.from, "from", "", "the `VERSION` at one end")
	cmd.Flags().StringVar(&f.to, "to", "", "the `VERSION` at the other end")
	cmd.Flags().Var(positive[int]{&f.seeds}, "seeds", "try each release with `N` seeds")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the answer as a JSON object")
	return cmd
}

func (f *bisectFlags) run(cmd *cobra.Command, paths []string) error {
	if f.from == "" || f.to == "" {
		return errors.New("name both ends, as in --from v3.6.0 --to v3.6.6")
	}
	from, err := bisect.ParseRelease(f.from)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	to, err := bisect.ParseRelease(f.to)
	if err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	if from == to {
		return fmt.Errorf("--from and --to are both %s; name two releases", from)
	}
	scenarios, err := f.loadAll(cmd, paths)
	if err != nil {
		return err
	}
	if len(scenarios) != 1 {
		return fmt.Errorf("bisect takes one scenario, not %d; \"etcdsim matrix\" takes several", len(scenarios))
	}
	b := &bisection{news: progress(cmd), try: func(release bisect.Release) (trial, error) {
		return f.try(cmd, scenarios[0], release)
	}}
	found, err := b.search(from, to)
	if err != nil {
		return err
	}
	if f.json {
		return harnessFault(json.NewEncoder(cmd.OutOrStdout()).Encode(found))
	}
	return harnessFault(found.write(cmd.OutOrStdout()))
}

// A trial is the verdict on one release, and the run that shows it.
type trial struct {
	verdict bisect.Verdict
	result  *reports.Result
}

// try stops at the first seed that fails.
func (f *bisectFlags) try(cmd *cobra.Command, s *runner.Scenario, release bisect.Release) (trial, error) {
	r, refusal, err := f.runnerFor(cmd, release.String())
	switch {
	case err != nil:
		return trial{}, err
	case refusal != nil && refusal.BadInput:
		return trial{bisect.Unavailable, &reports.Result{Outcome: *refusal}}, nil
	case refusal != nil:
		return trial{bisect.Unknown, &reports.Result{Outcome: *refusal}}, nil
	}
	var t tally
	for result := range r.RunAll(cmd.Context(), runner.Seeds([]runner.Job{{Scenario: s}}, f.seeds), f.jobs) {
		if t.add(result); result.Status == reports.Fail {
			break
		}
	}
	if err := cmd.Context().Err(); err != nil {
		return trial{}, err
	}
	return trialOf(t.telling), nil
}

func trialOf(telling *reports.Result) trial {
	switch telling.Status {
	case reports.Pass:
		return trial{bisect.Good, telling}
	case reports.Fail:
		return trial{bisect.Bad, telling}
	}
	return trial{bisect.Unknown, telling}
}

// A bisection tries releases, and tells how each went.
type bisection struct {
	try    func(bisect.Release) (trial, error)
	news   func(string)
	trials map[bisect.Release]trial
}

func (b *bisection) probe(release bisect.Release) (bisect.Verdict, error) {
	t, err := b.try(release)
	if err != nil {
		return 0, err
	}
	b.trials[release] = t
	switch t.verdict {
	case bisect.Good:
		b.news(fmt.Sprintf("%s is good", release))
	case bisect.Bad:
		b.news(fmt.Sprintf("%s is bad: seed %d: %s", release, t.result.Seed, reason(t.result)))
	default:
		b.news(fmt.Sprintf("%s cannot be tested: %s", release, reason(t.result)))
	}
	return t.verdict, nil
}

// end tries a release that the user named, which cannot be stepped over.
func (b *bisection) end(release bisect.Release) (bisect.End, error) {
	verdict, err := b.probe(release)
	if err == nil && !verdict.Decided() {
		outcome := b.trials[release].result.Outcome
		err = exitError{max(exitBadInput, exitCodeOf(outcome)),
			fmt.Errorf("the scenario must pass or fail at both ends, and does neither on %s: %s", release, outcome.Message)}
	}
	return bisect.End{Release: release, Verdict: verdict}, err
}

func (b *bisection) search(from, to bisect.Release) (*answer, error) {
	b.trials = map[bisect.Release]trial{}
	first, err := b.end(from)
	if err != nil {
		return nil, err
	}
	last, err := b.end(to)
	switch {
	case err != nil:
		return nil, err
	case first.Verdict == bisect.Good && last.Verdict == bisect.Good:
		return nil, fmt.Errorf("nothing to bisect: the scenario passes on both %s and %s; name a release on which it fails, or try more --seeds", from, to)
	case first.Verdict == last.Verdict:
		return nil, fmt.Errorf("nothing to bisect: the scenario fails on both %s and %s; name a release on which it passes", from, to)
	}
	change, err := bisect.Search(first, last, b.probe)
	if err != nil {
		return nil, err
	}
	found := &answer{Change: fixed, Before: change.Before.Release, After: change.After.Release, Untested: change.Untested}
	if found.Failure = b.trials[found.Before].result; change.After.Verdict == bisect.Bad {
		found.Change, found.Failure = broken, b.trials[found.After].result
	}
	return found, nil
}

type direction string

const (
	fixed  direction = "fixed"
	broken direction = "broken"
)

// An answer is what a bisection found. Its JSON form is that of "bisect --json".
type answer struct {
	Change   direction        `json:"change"`
	Before   bisect.Release   `json:"before"`
	After    bisect.Release   `json:"after"`
	Untested []bisect.Release `json:"untested,omitempty"`
	Failure  *reports.Result  `json:"failure"`
}

func (a *answer) write(w io.Writer) error {
	was, is := "bad", "good"
	if a.Change == broken {
		was, is = is, was
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s fails on %s:\n  %s\n  replay: %s\n\n", printable(a.Failure.Scenario), a.Failure.Etcd, reason(a.Failure), printable(a.Failure.Replay))
	if a.Before.Minor != a.After.Minor {
		fmt.Fprintf(&text, "No release of 3.%d after %s could be tested.\n", a.Before.Minor, a.Before)
	}
	if len(a.Untested) == 0 {
		fmt.Fprintf(&text, "last %s release: %s\nfirst %s release: %s\n", was, a.Before, is, a.After)
	} else {
		var names []string
		for _, release := range a.Untested {
			names = append(names, release.String())
		}
		list := strings.Join(names, ", ")
		fmt.Fprintf(&text, "The answer is a range, as %s could not be tested.\nlast release known to be %s: %s\nfirst %s release: %s or %s\n", list, was, a.Before, is, list, a.After)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
