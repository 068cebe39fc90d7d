package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newHunt() *cobra.Command {
	var f fuzzFlags
	cmd := &cobra.Command{
		Use:   "hunt [flags]",
		Short: "Search an etcd for bugs, with clusters, loads and faults that the seed picks",
		Long: `Hunt needs no scenario. For each run it picks a cluster, its settings, a load and faults,
and checks etcd's guarantees. It writes each distinct failure as a short scenario that fails
under "etcdsim run". Ctrl-C ends the search and keeps what was found.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("hunt takes no argument such as %q; name an etcd with --etcd, or search a scenario with \"etcdsim fuzz\"", args[0])
			}
			return nil
		},
		RunE: f.run,
	}
	f.register(cmd)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.Flags().Lookup("seed").Usage = "begin with the seed `N`, not 1"
	return cmd
}
