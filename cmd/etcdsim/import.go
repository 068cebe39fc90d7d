package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/language/importer"
)

func newImport() *cobra.Command {
	return &cobra.Command{
		Use:   "import PATH...",
		Short: "Print a scenario made from your own configuration",
		Long: `Import reads systemd units and drop-ins, environment files, etcd's YAML, static pod
manifests, Compose files, command lines, zone files, dig's output and member tables,
in any mix. A PATH is a file, a directory, or - for standard input.

The scenario starts those members and asserts that they form a healthy cluster. A
guess line marks each assumption. No private key or password is copied.`,
		Example: "  etcdsim import hosts/ example.test.zone > mine.txtar\n  etcdsim run mine.txtar",
		Args:    needsArgs("a file, a directory, or - for standard input"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			files, err := importer.Read(paths, cmd.InOrStdin())
			if err != nil {
				return err
			}
			scenario, err := importer.Import(files)
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), scenario)
			return err
		},
	}
}
