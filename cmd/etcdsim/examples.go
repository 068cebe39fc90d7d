package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/scenarios"
)

func newExamples() *cobra.Command {
	return &cobra.Command{
		Use:   "examples [DIR]",
		Short: "List the bundled scenarios, or write them out",
		Long:  "Examples lists the bundled scenarios. With DIR it writes them there, and leaves\nevery file that exists as it is.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return writeExamples(cmd, args[0])
			}
			return eachExample(func(name string, data []byte) error {
				reason, _, _ := strings.Cut(strings.TrimPrefix(string(data), "# "), "\n")
				_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\n    %s\n", name, reason)
				return err
			})
		},
	}
}

func eachExample(visit func(name string, data []byte) error) error {
	return fs.WalkDir(scenarios.Files(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(scenarios.Files(), name)
		if err != nil {
			return err
		}
		return visit(name, data)
	})
}

func writeExamples(cmd *cobra.Command, dir string) error {
	written, existed := 0, 0
	err := eachExample(func(name string, data []byte) error {
		path := filepath.Join(dir, name)
		err := createFile(path, data)
		if err == nil {
			written++
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		existed++
		if there, err := os.ReadFile(path); err != nil || !bytes.Equal(there, data) {
			progress(cmd)("kept " + path + ", which differs from the bundled file")
		}
		return nil
	})
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "wrote %d scenarios to %s; %d were there already\n", written, dir, existed)
	}
	return err
}

// createFile fails with fs.ErrExist rather than overwrite, and leaves no half of a file.
func createFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
