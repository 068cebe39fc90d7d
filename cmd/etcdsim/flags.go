package main

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/run/runner"
)

// worldFlags are the flags of every command that runs scenarios.
type worldFlags struct {
	config runner.Config
	jobs   int
}

func (f *worldFlags) register(cmd *cobra.Command) {
	f.jobs = runtime.GOMAXPROCS(0)
	cmd.Flags().Var(positive[int]{&f.jobs}, "jobs", "run `N` worlds at once")
	cmd.Flags().DurationVar(&f.config.TimeLimit, "time-limit", runner.DefaultTimeLimit, "end a run after this much simulated time")
	cmd.Flags().DurationVar(&f.config.Watchdog, "watchdog", runner.DefaultWatchdog, "end a run whose clock stands still for this much wall time")
	cmd.Flags().BoolVar(&f.config.Lockstep, "lockstep", false, "make every member an OS process of its own, which is slower")
	f.registerPrograms(cmd)
	cmd.Flags().Func("copy", "copy a file or directory onto hosts before each run, as `LOCAL=HOST/PATH`; may be repeated", f.config.Copies.Add)
	cmd.ValidArgsFunction = completeScenarios
	catchSignals(cmd)
}

func (f *worldFlags) registerEtcd(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.config.Etcd, "etcd", "", "the `VERSION` of etcd, or the path of a checkout (default "+etcdmod.Default+")")
}

func (f *worldFlags) registerEngine(cmd *cobra.Command) {
	f.config.Engine = engine.Sim
	cmd.Flags().Var(engineFlag{&f.config.Engine}, "engine", "sim, or real for real processes; --etcd may then name a binary")
	_ = cmd.RegisterFlagCompletionFunc("engine", // fails only for an unknown flag
		cobra.FixedCompletions([]string{string(engine.Sim), string(engine.Real)}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *worldFlags) newRunner(cmd *cobra.Command) (*runner.Runner, error) {
	if f.config.TimeLimit <= 0 || f.config.Watchdog <= 0 {
		return nil, errors.New("--time-limit and --watchdog must be above zero")
	}
	if err := f.emptyProfile(); err != nil {
		return nil, err
	}
	f.config.Progress = progress(cmd)
	r, err := runner.New(cmd.Context(), f.config)
	return r, harnessFault(err)
}

func completeScenarios(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"txtar"}, cobra.ShellCompDirectiveFilterFileExt
}

// needsArgs says what is missing in the user's words.
func needsArgs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name %s: %s", what, cmd.UseLine())
		}
		return nil
	}
}

// positive is a flag for a whole number from 1 up.
type positive[T int | uint64] struct{ value *T }

func (p positive[T]) String() string { return fmt.Sprint(*p.value) }
func (positive[T]) Type() string     { return "int" }

func (p positive[T]) Set(text string) error {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil || T(n) < 1 {
		return errors.New("want a whole number from 1 up")
	}
	*p.value = T(n)
	return nil
}

type engineFlag struct{ kind *engine.Kind }

func (e engineFlag) String() string { return string(*e.kind) }
func (engineFlag) Type() string     { return "NAME" }

func (e engineFlag) Set(text string) error {
	if *e.kind = engine.Kind(text); *e.kind != engine.Sim && *e.kind != engine.Real {
		return fmt.Errorf("want %s or %s", engine.Sim, engine.Real)
	}
	return nil
}
