package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/fuzz"
)

// findKnown returns the files of --known. A directory may be empty, as it is before the first finding.
func findKnown(paths []string) (files []string, err error) {
	for _, path := range paths {
		found, err := runner.Find(path)
		if errors.Is(err, runner.ErrNoScenario) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("--known: %w", err)
		}
		files = append(files, found...)
	}
	return files, nil
}

func (f *fuzzFlags) readKnown(cmd *cobra.Command, files []string) error {
	for _, file := range files {
		known, err := fuzz.ReadKnown(cmd.Context(), f.opts.Runner, file)
		if err != nil {
			return fmt.Errorf("--known: %w", err)
		}
		if len(known) == 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "etcdsim: %s shows no bug on etcd %s, so it excuses nothing\n", printable(file), f.opts.Runner.Version())
		}
		f.opts.Known = append(f.opts.Known, known...)
	}
	return nil
}

func (f *fuzzFlags) openCorpus(cmd *cobra.Command) (err error) {
	if f.corpus == "" {
		return nil
	}
	if f.opts.Store, err = fuzz.OpenStore(f.corpus, f.opts); err != nil {
		return fmt.Errorf("--corpus: %w", err)
	}
	if f.opts.Store.Outdated {
		fmt.Fprintf(cmd.ErrOrStderr(), "etcdsim: the scenario has changed since %s was made, so the corpus begins anew\n", f.opts.Store.Path)
	}
	return nil
}
