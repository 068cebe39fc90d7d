package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
)

func needsOneFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one scenario file: %s", cmd.UseLine())
	}
	return nil
}

// loadOne vets the scenario of a command that takes only one, and prints its problems.
func loadOne(cmd *cobra.Command, file string, dialect script.Dialect) (*runner.Scenario, error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a directory; name one scenario file", file)
	}
	if _, err := runner.Find(file); err != nil {
		return nil, err
	}
	scenario, err := runner.Load(file, dialect)
	if err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), err)
		return nil, exitBadInput.exit()
	}
	return scenario, nil
}
