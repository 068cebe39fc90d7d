package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
)

// noteNothingToVary warns of a campaign whose clean result would say little.
func noteNothingToVary(cmd *cobra.Command, s *runner.Scenario) {
	varies := func(line script.Line) bool {
		return slices.Contains(line.Commands, "anytime") || slices.Contains(line.Commands, "chaos")
	}
	if !slices.ContainsFunc(s.Script.Lines, varies) {
		progress(cmd)(fmt.Sprintf(`%s has no "chaos" or "anytime" line, so it gives fuzz nothing to vary but the seed's own timing; `+
			`end it with "chaos" and "eventually converged", or try "etcdsim survive"`, printable(s.Path)))
	}
}
