// Command etcdsim runs scenarios against unmodified etcd under deterministic simulation.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	// Events are short-lived and many, and each collection takes a core from a world.
	debug.SetGCPercent(400)
	cmd, err := newRoot().ExecuteC()
	interrupted := cmd.Context() != nil && cmd.Context().Err() != nil
	var exit exitError
	switch {
	case err == nil:
		return
	case interrupted && !errors.As(err, &exit), errors.Is(err, context.Canceled):
		exit = exitError{exitInterrupted, errors.New("interrupted")}
	case !errors.As(err, &exit):
		exit = exitError{exitBadInput, err}
	}
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, "etcdsim:", exit.err)
	}
	os.Exit(int(exit.code))
}

// catchSignals is for commands with something to clean up. Ctrl-C then ends their context
// in place of the process, and a closed pipe is an error of the write.
func catchSignals(cmd *cobra.Command) {
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		// The pipe may be that of a world that has died, which must not end the others.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		cmd.SetContext(ctx)
		cmd.PostRun = func(*cobra.Command, []string) { stop() }
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "etcdsim",
		Short: "Run unmodified etcd clusters under deterministic simulation",
		Long: `etcdsim runs scenario files against unmodified etcd, on a virtual clock and an
in-memory network. The same seed gives the same run.

Exit codes: 0 all passed, 1 a scenario failed or the fuzzer found something,
2 bad input or nothing to run, 3 a fault of the harness.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see \"%s --help\"", err, cmd.CommandPath())
	})
	root.SetHelpCommand(newHelp())
	root.AddCommand(
		newRun(),
		newVet(),
		newFuzz(),
		newHunt(),
		newSurvive(),
		newShell(),
		newMatrix(),
		newBisect(),
		newPoints(),
		newExplain(),
		newImport(),
		newDNS(),
		newExamples(),
		newBuild(),
		newCache(),
		newVersion(),
	)
	// cobra checks the arguments only of a command that can run.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	return root
}
