package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/language/script"
)

func newHelp() *cobra.Command {
	return &cobra.Command{
		Use:       "help [COMMAND]",
		Short:     "Describe a subcommand, or a command of the scenario language",
		ValidArgs: script.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			topic := strings.Join(args, " ")
			text, inLanguage := script.Help(topic)
			sub, rest, err := cmd.Root().Find(args)
			isSubcommand := err == nil && len(rest) == 0
			if !isSubcommand && !inLanguage {
				return fmt.Errorf("there is no command %q; \"etcdsim help\" lists them all", topic)
			}
			if isSubcommand {
				if err := sub.Help(); err != nil {
					return err
				}
			}
			if isSubcommand && inLanguage {
				fmt.Fprint(cmd.OutOrStdout(), "\nIn a scenario:\n\n")
			}
			if inLanguage {
				fmt.Fprintln(cmd.OutOrStdout(), strings.TrimRight(text, "\n"))
			}
			return nil
		},
	}
}
