package main

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/reports/diagnose"
	"github.com/etcdsim/etcdsim/reports/format"
)

func newExplain() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "explain [flags] LOG...",
		Short: "Name the likely causes in the logs of a real cluster",
		Long: `Explain reads etcd's JSON, console and capnslog lines, bare or as journald, kubectl
and container runtimes give them, plain or gzipped. "-" is standard input, which
is also the default. Trouble that a member has recovered from is left out. Where no
rule fits, it shows the most telling lines.`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
					return errors.New("explain needs a log file, or a log on standard input")
				}
				paths = []string{"-"}
			}
			var logs diagnose.Logs
			if err := readLogs(&logs, paths, cmd.InOrStdin()); err != nil {
				return err
			}
			return harnessFault(writeCauses(cmd.OutOrStdout(), &logs, asJSON))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each cause")
	return cmd
}

func readLogs(logs *diagnose.Logs, paths []string, stdin io.Reader) error {
	for _, path := range paths {
		if err := readLog(logs, path, stdin); err != nil {
			return err
		}
	}
	if !logs.Recognized() {
		return errors.New("found no line of etcd's log; give what etcd wrote to stderr, such as the output of \"journalctl -u etcd\"")
	}
	return nil
}

func readLog(logs *diagnose.Logs, path string, stdin io.Reader) error {
	name, source := "stdin", stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a directory; name the log files in it", path)
		}
		name, source = path, file
	}
	buffered := bufio.NewReader(source)
	source = buffered
	var err error
	// An error here comes back with the first read.
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		source, err = gzip.NewReader(buffered)
	}
	if err == nil {
		err = logs.Read(name, source)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return nil
}

func writeCauses(out io.Writer, logs *diagnose.Logs, asJSON bool) error {
	causes := logs.Causes()
	if asJSON {
		for _, cause := range causes {
			if err := json.NewEncoder(out).Encode(cause); err != nil {
				return err
			}
		}
		return nil
	}
	var rest string
	if len(causes) == 0 {
		rest = "No cause found: the logs end without any trouble that etcdsim knows.\n"
	}
	if lines := logs.Telling(); len(lines) > 0 {
		rest += "\nThe most telling lines that make no cause:\n  - " + strings.Join(lines, "\n  - ") + "\n"
	}
	if err := format.Causes(out, causes, format.Style{Color: useColor(out)}); err != nil {
		return err
	}
	_, err := io.WriteString(out, rest)
	return err
}
