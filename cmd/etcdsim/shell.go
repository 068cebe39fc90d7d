package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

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
	for number := 1; cmd.Context().Err() == nil; number++ {
		line, err := read()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err == nil {
			err = session.Do(cmd.Context(), textfile.Clean([]byte(line)))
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
	return cmd.Context().Err()
}

// lineReader gives a terminal a prompt, history and completion.
func lineReader(in io.Reader, out io.Writer, session *prompt.Session) (read func() (string, error), typed bool) {
	file, ok := in.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		lines := bufio.NewScanner(in)
		return func() (string, error) {
			if !lines.Scan() {
				return "", cmp.Or(lines.Err(), io.EOF)
			}
			return lines.Text(), nil
		}, false
	}
	fmt.Fprintln(out, `"help" lists the commands, and Ctrl-D leaves.`)
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, out}, "")
	editor.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		start, choices := session.Complete(line[:at])
		word := sharedStart(choices, line[start:at])
		if len(choices) > 1 && word == line[start:at] {
			fmt.Fprintln(editor, strings.Join(choices, "  "))
		}
		return line[:start] + word + line[at:], start + len(word), true
	}
	return func() (line string, err error) {
		fd := int(file.Fd())
		cooked, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		if width, height, err := term.GetSize(fd); err == nil && width > 0 {
			_ = editor.SetSize(width, height) // ReadLine meets the same trouble
		}
		editor.SetPrompt(fmt.Sprintf("%.3fs> ", session.Seconds()))
		line, err = editor.ReadLine()
		return line, cmp.Or(err, term.Restore(fd, cooked))
	}, true
}

// sharedStart returns what can be typed for sure.
func sharedStart(choices []string, typed string) string {
	if len(choices) == 0 {
		return typed
	}
	shared := choices[0] + " "
	for _, choice := range choices[1:] {
		for !strings.HasPrefix(choice, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	return shared
}
