package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

type runFlags struct {
	worldFlags
	reportFlags
	job   runner.Job
	seeds int
}

func newRun() *cobra.Command {
	f := runFlags{seeds: 1}
	cmd := &cobra.Command{
		Use:   "run [flags] PATH...",
		Short: "Run scenarios",
		Long:  "Run vets and runs scenario files. A directory is searched for .txtar files.",
		Args:  needsArgs("a scenario file or a directory"),
		RunE:  f.run,
	}
	f.worldFlags.register(cmd)
	f.registerEtcd(cmd)
	f.registerEngine(cmd)
	f.registerInsight(cmd)
	f.reportFlags.register(cmd)
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON object for each run")
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "print every step and its output")
	cmd.Flags().Var(positive[uint64]{&f.job.Seed}, "seed", "use the seed `N`, not the file's seed line or 1")
	cmd.Flags().Var(positive[int]{&f.seeds}, "seeds", "run each scenario with `N` seeds, going up from the first")
	cmd.Flags().BoolVar(&f.job.Update, "update", false, "rewrite the member tables that do not match")
	cmd.Flags().StringVar(&f.job.Keep, "keep", "", "save every host's log and files under `DIR`")
	cmd.MarkFlagsMutuallyExclusive("update", "seeds")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, paths []string) (err error) {
	files, err := runner.Find(paths...)
	if err != nil {
		return err
	}
	if f.job.Keep != "" {
		if err := os.MkdirAll(f.job.Keep, 0o777); err != nil {
			return fmt.Errorf("--keep: %w", err)
		}
	}
	report, err := f.open(cmd.OutOrStdout())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(harnessFault(report.close()), err) }()
	var jobs []runner.Job
	for _, file := range files {
		job := f.job
		if job.Scenario, err = runner.Load(file, f.dialect()); err == nil {
			jobs = append(jobs, job)
		} else if err := report.addRefused(cmd.ErrOrStderr(), f.refused(file, err)); err != nil {
			return harnessFault(err)
		}
	}
	if len(jobs) == 0 {
		return report.code.exit()
	}
	r, err := f.newRunner(cmd)
	if err != nil {
		return err
	}
	defer saveCoverage(r, &err)
	for result := range r.RunAll(cmd.Context(), runner.Seeds(jobs, f.seeds), f.jobs) {
		if err := report.add(result); err != nil {
			return harnessFault(err)
		}
	}
	report.summarize()
	return cmp.Or(cmd.Context().Err(), report.code.exit())
}

// refused is the result of a file that did not pass vet.
func (f *runFlags) refused(file string, err error) *reports.Result {
	vetted := &runner.RefusedError{}
	errors.As(err, &vetted) // a file that cannot be read has no text
	return &reports.Result{
		Scenario: file, Source: vetted.Text, Outcome: reports.Outcome{Status: reports.Error, BadInput: true, Message: err.Error()},
		Seed: cmp.Or(f.job.Seed, 1), Etcd: cmp.Or(f.config.Etcd, etcdmod.Default), Engine: string(f.config.Engine),
	}
}
