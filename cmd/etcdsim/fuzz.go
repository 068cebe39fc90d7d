package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/reports"
)

const defaultFuzzRuns = 1000

// fuzzFlags are the flags of fuzz and of hunt.
type fuzzFlags struct {
	worldFlags
	reportFlags
	opts                   fuzz.Options
	out, corpus, unreached string
	known                  []string
	from                   releaseFlag // only of hunt
}

func newFuzz() *cobra.Command {
	var f fuzzFlags
	cmd := &cobra.Command{
		Use:   "fuzz [flags] FILE",
		Short: "Search a scenario's orderings and faults for failures, and shrink them",
		Long: `Fuzz runs one scenario with many seeds, which decide its "anytime" and "chaos" lines.
It writes each distinct failure as a short scenario that fails under "etcdsim run".
Ctrl-C ends the search and keeps what was found.`,
		Args: needsOneFile,
		RunE: f.run,
	}
	f.register(cmd)
	return cmd
}

func (f *fuzzFlags) register(cmd *cobra.Command) {
	f.worldFlags.register(cmd)
	f.registerEtcd(cmd)
	f.registerInsight(cmd)
	f.reportFlags.register(cmd)
	flags := cmd.Flags()
	flags.Var(positive[int]{&f.opts.Runs}, "runs", fmt.Sprintf("end after `N` runs (default %d, unless --time is set)", defaultFuzzRuns))
	flags.DurationVar(&f.opts.Time, "time", 0, "end after `D` of wall time, such as 5m")
	flags.Var(positive[int]{&f.opts.Findings}, "findings", "end after `N` findings")
	flags.Var(positive[uint64]{&f.opts.Seed}, "seed", "begin with the seed `N`, not the file's seed line or 1")
	f.opts.ShrinkRuns = fuzz.DefaultShrinkRuns
	flags.Var(positive[int]{&f.opts.ShrinkRuns}, "shrink-runs", "spend about `N` runs on shrinking each finding")
	flags.Var(shardFlag{&f.opts}, "shard", "take part I of N of the seeds, counted from 0")
	flags.StringVar(&f.out, "out", "findings", "write the findings into `DIR`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object for each finding, and one for the campaign")
	flags.StringArrayVar(&f.known, "known", nil, "only count the findings and known bugs in `DIR`; may be repeated")
	flags.StringVar(&f.corpus, "corpus", "", "keep the runs that reached something new in `DIR`, and vary those")
	flags.StringVar(&f.unreached, "unreached", "", "list the functions of etcd that no run reached in `FILE`")
}

// shardFlag takes the shards 0 to N-1, as Kubernetes numbers them, or 1 to N.
type shardFlag struct{ opts *fuzz.Options }

func (shardFlag) Type() string { return "I/N" }

func (s shardFlag) String() string {
	if s.opts.Shards == 0 {
		return ""
	}
	return fmt.Sprint(s.opts.Shard, "/", s.opts.Shards)
}

func (s shardFlag) Set(text string) error {
	var i, n int
	if _, err := fmt.Sscanf(text+"\n", "%d/%d\n", &i, &n); err != nil || n < 1 || i < 0 || i > n {
		return errors.New("want I/N with I from 0 to N-1, or from 1 to N, such as 0/4")
	}
	s.opts.Shard, s.opts.Shards = i%n, n
	return nil
}

// check refuses what it can before a world is built.
func (f *fuzzFlags) check(cmd *cobra.Command) error {
	if cmd.Flags().Changed("time") && f.opts.Time <= 0 {
		return errors.New("--time must be above zero, such as 5m")
	}
	if f.opts.Time == 0 {
		f.opts.Runs = cmp.Or(f.opts.Runs, defaultFuzzRuns)
	}
	if err := checkWritable(f.out); err != nil {
		return fmt.Errorf("--out: cannot write findings into %q: %w", f.out, err)
	}
	if f.corpus != "" {
		if err := checkWritable(f.corpus); err != nil {
			return fmt.Errorf("--corpus: cannot write into %q: %w", f.corpus, err)
		}
	}
	if f.unreached == "" {
		return nil
	}
	if filepath.Ext(f.unreached) == ".txtar" {
		return fmt.Errorf("--unreached: %s is the name of a scenario; name the list first, as in --unreached functions.txt", f.unreached)
	}
	return reach{}.writeUnreached(f.unreached)
}

// checkWritable fails now, and not when there is a finding to lose. It leaves no empty directory.
func checkWritable(dir string) error {
	_, missing := os.Stat(dir)
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		var probe string
		if probe, err = os.MkdirTemp(dir, ".etcdsim-"); err == nil {
			err = os.Remove(probe)
		}
	}
	if err != nil {
		return err
	}
	if missing != nil {
		_ = os.Remove(dir) // another shard may be using it already
	}
	return nil
}

// run fuzzes the file in args, or hunts if there is none.
func (f *fuzzFlags) run(cmd *cobra.Command, args []string) (err error) {
	for _, file := range args {
		if f.opts.Scenario, err = loadOne(cmd, file, f.dialect()); err != nil {
			return err
		}
		noteNothingToVary(cmd, f.opts.Scenario)
	}
	if err := f.check(cmd); err != nil {
		return err
	}
	known, err := findKnown(f.known)
	if err != nil {
		return err
	}
	report, err := f.open(cmd.OutOrStdout())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(harnessFault(report.close()), err) }()
	if f.opts.Runner, err = f.newRunner(cmd); err != nil {
		return err
	}
	defer saveCoverage(f.opts.Runner, &err)
	if f.opts.Scenario == nil {
		if f.opts.Setups, err = f.setups(cmd); err != nil {
			return err
		}
	}
	if err := f.openCorpus(cmd); err != nil {
		return err
	}
	if err := f.readKnown(cmd, known); err != nil {
		return err
	}
	return f.search(cmd, report)
}

func (f *fuzzFlags) search(cmd *cobra.Command, report *report) error {
	table, err := f.opts.Runner.Points(cmd.Context())
	if err != nil {
		return cmp.Or(cmd.Context().Err(), harnessFault(err))
	}
	view := &fuzzView{report: report, stderr: cmd.ErrOrStderr(), runner: f.opts.Runner, dir: f.out, hunts: f.opts.Setups != nil, shown: time.Now()}
	f.opts.Jobs = f.jobs
	f.opts.OnRun, f.opts.OnSighting, f.opts.OnShrink = view.progress, view.sighting, view.shrinking
	f.opts.OnFinding, f.opts.OnError = view.finding, view.fault

	summary, err := fuzz.Run(cmd.Context(), f.opts)
	if stop, ok := errors.AsType[*fuzz.StopError](err); ok {
		if err = view.fault(stop.Result); stop.Result.Status == reports.Skip {
			fmt.Fprintln(cmd.ErrOrStderr(), "etcdsim: the scenario is skipped, so there is nothing to fuzz")
			report.code = exitBadInput
		}
	}
	if summary.Runs > 0 && summary.Idle == summary.Runs {
		fmt.Fprintln(cmd.ErrOrStderr(), "etcdsim: in no run did the load do enough to check anything; give it more time, and members that answer")
		report.code = exitBadInput
	}
	reached := reachOf(table, summary.Reached.Coverage())
	if f.unreached != "" {
		err = errors.Join(err, reached.writeUnreached(f.unreached))
	}
	if err := errors.Join(err, view.summarize(summary, f.opts, reached)); err != nil {
		return harnessFault(err)
	}
	return cmp.Or(report.code.exit(), cmd.Context().Err())
}
