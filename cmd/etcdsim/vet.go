package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/run/runner"
)

func newVet() *cobra.Command {
	var f worldFlags
	cmd := &cobra.Command{
		Use:               "vet PATH...",
		Short:             "Check scenarios without running them",
		Long:              "Vet reports every unknown command, wrong option, undeclared host, unset variable\nand missing file. It prints nothing if all is well.",
		Args:              needsArgs("a scenario file or a directory"),
		ValidArgsFunction: completeScenarios,
		RunE: func(cmd *cobra.Command, paths []string) error {
			_, err := f.loadAll(cmd, paths)
			return err
		},
	}
	f.registerPrograms(cmd)
	return cmd
}

// loadAll vets every scenario under paths, and prints all their problems.
func (f *worldFlags) loadAll(cmd *cobra.Command, paths []string) ([]*runner.Scenario, error) {
	files, findErr := runner.Find(paths...)
	var scenarios []*runner.Scenario
	code := exitPassed
	for _, file := range files {
		if s, err := runner.Load(file, f.dialect()); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), err)
			code = exitBadInput
		} else {
			scenarios = append(scenarios, s)
		}
	}
	if findErr != nil {
		return nil, findErr
	}
	return scenarios, code.exit()
}
