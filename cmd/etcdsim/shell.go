package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/run/prompt"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/textfile"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/format"
)

type shellFlags struct {
	worldFlags
	seed uint64
}

func newShell() *cobra.Command {
	var f shellFlags
	cmd := &cobra.Command{
		Use:   "shell [flags] [FILE]",
		Short: "Play a scenario, and go on at a prompt",
		Long: `Shell plays FILE, and then takes any command of the scenario language, from a terminal or a
pipe. Time stands still between commands. It also takes:

` + prompt.Help,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	f.register(cmd)
	f.registerEtcd(cmd)
	cmd.Flags().Var(positive[uint64]{&f.seed}, "seed", "use the seed `N`, not the file's seed line or 1")
	return cmd
}

func (f *shellFlags) run(cmd *cobra.Command, args []string) (err error) {
	var file *runner.Scenario
	dialect := f.dialect()
	dialect.Open = true
	for _, path := range args {
		if file, err = loadOne(cmd, path, dialect); err != nil {
			return err
		}
	}
	code, out := exitPassed, cmd.OutOrStdout()
	session := &prompt.Session{
		Dialect: f.dialect(), Out: out, Style: format.Style{Color: useColor(out)},
		Heard: func(o reports.Outcome) { code = max(code, exitCodeOf(o)) },
	}
	if session.Runner, err = f.newRunner(cmd); err != nil {
		return err
	}
	if err := session.Open(cmd.Context(), file, f.seed); err != nil {
		return cmp.Or(cmd.Context().Err(), error(exitError{max(code, exitBadInput), err}))
	}
	read, typed := lineReader(cmd.InOrStdin(), out, session)
	ctx, do := cmd.Context(), session.Do
	if typed {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		do = untilCtrlC(session.Do)
	}
	for number := 1; ctx.Err() == nil; number++ {
		line, err := read()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err == nil {
			err = do(ctx, textfile.Clean([]byte(line)))
		}
		switch {
		case errors.Is(err, io.EOF) && typed:
			return nil
		case errors.Is(err, io.EOF):
			return code.exit()
		case err != nil && typed:
			fmt.Fprintln(out, err)
		case err != nil:
			fmt.Fprintf(cmd.ErrOrStderr(), "stdin:%d: %v\n", number, err)
			code = max(code, exitBadInput)
		}
	}
	return ctx.Err()
}

// untilCtrlC lets Ctrl-C end one line, and not the session.
func untilCtrlC(do func(context.Context, string) error) func(context.Context, string) error {
	return func(ctx context.Context, line string) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
		defer stop()
		err := do(ctx, line)
		if errors.Is(err, context.Canceled) {
			return errors.New("interrupted; the line is dropped")
		}
		return err
	}
}
