package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/build/worldbuild"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
)

func (f *worldFlags) registerPrograms(cmd *cobra.Command) {
	f.config.Programs = map[string]string{}
	cmd.Flags().Var(programFlag(f.config.Programs), "program", "let scenarios run a Go package main, as `NAME=DIR`; may be repeated")
}

// registerInsight adds the flags with which a user looks into their own programs.
func (f *worldFlags) registerInsight(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.config.Debug, "debug", false, "keep debug information and stop the watchdog, for a debugger")
	cmd.Flags().StringVar(&f.config.CoverProfile, "coverprofile", "", "write the coverage of your programs to `FILE`")
}

// dialect is the language with the user's programs.
func (f *worldFlags) dialect() script.Dialect {
	return script.Dialect{Programs: slices.Sorted(maps.Keys(f.config.Programs))}
}

// emptyProfile fails now, and not when there is coverage to lose.
func (f *worldFlags) emptyProfile() error {
	switch {
	case f.config.CoverProfile == "":
		return nil
	case len(f.config.Programs) == 0:
		return errors.New("--coverprofile counts the code of your own programs; name one with --program NAME=DIR")
	}
	if err := os.WriteFile(f.config.CoverProfile, nil, 0o666); err != nil {
		return fmt.Errorf("--coverprofile: %w", err)
	}
	return nil
}

// saveCoverage is for a deferred call.
func saveCoverage(r *runner.Runner, err *error) {
	if saveErr := r.SaveCoverage(); saveErr != nil {
		*err = harnessFault(saveErr)
	}
}

// programFlag holds directories by name.
type programFlag map[string]string

func (programFlag) String() string { return "" }
func (programFlag) Type() string   { return "NAME=DIR" }

func (p programFlag) Set(text string) error {
	name, dir, ok := strings.Cut(text, "=")
	if !ok || dir == "" {
		return errors.New("want NAME=DIR, such as agent=./cmd/agent")
	}
	if err := (script.Dialect{Programs: slices.Collect(maps.Keys(p))}).WithPrograms(name).Check(); err != nil {
		return err
	}
	p[name] = dir
	return worldbuild.Program{Name: name, Dir: dir}.Check()
}
