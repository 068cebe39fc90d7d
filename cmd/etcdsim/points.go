package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/etcd/points"
	"github.com/etcdsim/etcdsim/internal/run/runner"
)

func newPoints() *cobra.Command {
	var f worldFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "points [flags] [PATTERN]",
		Short: "List the places in etcd's code at which a scenario can stop it",
		Long: "Points lists the names that \"when -at\" and \"stall -at\" take. PATTERN is a regular expression for\n" +
			"a point's name, function, file and line, or kind (gofail, sync or plain), in any letter case.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text := append(args, "")[0]
			pattern, err := regexp.Compile("(?i)" + text)
			if err != nil {
				return fmt.Errorf("%q is not a regular expression; put a backslash before any of ( ) [ ] * + ? that is meant as text", text)
			}
			r, err := runner.New(cmd.Context(), runner.Config{Etcd: f.config.Etcd, Progress: progress(cmd)})
			if err != nil {
				return harnessFault(err)
			}
			table, err := r.Points(cmd.Context())
			if err != nil {
				return harnessFault(err)
			}
			table = slices.DeleteFunc(table, func(p points.Point) bool {
				return !slices.ContainsFunc([]string{p.Name, p.Function, p.Place(), string(p.Kind)}, pattern.MatchString)
			})
			if len(table) == 0 {
				return fmt.Errorf("etcd %s has no point that matches %q; try a part of a function's name", r.Version(), text)
			}
			return printPoints(cmd, table, asJSON)
		},
	}
	f.registerEtcd(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each point")
	catchSignals(cmd)
	return cmd
}

func printPoints(cmd *cobra.Command, table points.Table, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		for _, p := range table {
			if err := encoder.Encode(p); err != nil {
				return err
			}
		}
		return nil
	}
	out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, p := range table {
		fmt.Fprintf(out, "%s\t%s\t%s\n", p.Name, p.Place(), p.Kind)
	}
	return out.Flush()
}
