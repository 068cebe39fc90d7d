package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

type matrixFlags struct {
	worldFlags
	reportFlags
	etcds []string
	seeds int
}

func newMatrix() *cobra.Command {
	f := matrixFlags{seeds: seedsPerRelease}
	cmd := &cobra.Command{
		Use:   "matrix [flags] --etcd V1,V2,... PATH...",
		Short: "Run scenarios on several versions of etcd",
		Long: `Matrix runs every scenario on every version, and prints a table with a row for each
scenario. A cell fails if any seed does. A version that cannot be had or built does
not stop the others, but the exit code is then 2 or 3.`,
		Example: "  etcdsim matrix --etcd v3.5.21,v3.6.4,../etcd scenarios",
		Args:    needsArgs("a scenario file or a directory"),
		RunE:    f.run,
	}
	f.worldFlags.register(cmd)
	f.registerEngine(cmd)
	f.reportFlags.register(cmd)
	cmd.Flags().StringSliceVar(&f.etcds, "etcd", nil, "the `VERSIONS` of etcd or paths of checkouts, with commas")
	cmd.Flags().Var(positive[int]{&f.seeds}, "seeds", "run each scenario with `N` seeds on each version")
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON object for each run, and no table")
	return cmd
}

// A matrix has a row for each scenario and a column for each etcd.
type matrix struct {
	jobs  []runner.Job
	etcds []string
	cells map[cell]*tally
}

type cell struct{ scenario, etcd string }

func newCells(scenarios []*runner.Scenario, etcds []string) *matrix {
	m := &matrix{etcds: etcds, cells: map[cell]*tally{}}
	for _, s := range scenarios {
		m.jobs = append(m.jobs, runner.Job{Scenario: s})
		for _, etcd := range etcds {
			m.cells[cell{s.Path, etcd}] = &tally{}
		}
	}
	return m
}

// columns names each etcd once, and releases in their usual spelling.
func columns(etcds []string) (names []string) {
	for _, name := range etcds {
		if release, ok := etcdmod.ParseRelease(name); ok {
			name = release
		}
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (f *matrixFlags) run(cmd *cobra.Command, paths []string) (err error) {
	etcds := columns(f.etcds)
	if len(etcds) == 0 {
		return errors.New("name the versions to compare, as in --etcd v3.6.3,v3.6.4")
	}
	report, err := f.open(cmd.OutOrStdout())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(harnessFault(report.close()), err) }()
	scenarios, err := f.loadAll(cmd, paths)
	if err != nil {
		return err
	}
	record := report.record
	if f.json {
		record = report.add
	}
	m := newCells(scenarios, etcds)
	for i, etcd := range etcds {
		progress(cmd)(fmt.Sprintf("etcd %s (%d of %d)", printable(etcd), i+1, len(etcds)))
		if err := cmp.Or(f.runColumn(cmd, m, etcd, record), cmd.Context().Err()); err != nil {
			return err
		}
	}
	if !f.json {
		if err := m.write(cmd.OutOrStdout()); err != nil {
			return harnessFault(err)
		}
	}
	report.summarize()
	return report.code.exit()
}

func (f *matrixFlags) runColumn(cmd *cobra.Command, m *matrix, etcd string, record func(*reports.Result) error) error {
	r, refusal, err := f.runnerFor(cmd, etcd)
	if err != nil {
		return err
	}
	if refusal != nil {
		progress(cmd)(refusal.Message)
		for _, job := range m.jobs {
			result := &reports.Result{Scenario: job.Path, Outcome: *refusal, Seed: cmp.Or(job.Script.Seed, 1), Etcd: etcd, Engine: string(f.config.Engine)}
			if err := record(result); err != nil {
				return harnessFault(err)
			}
		}
		return nil
	}
	for result := range r.RunAll(cmd.Context(), runner.Seeds(m.jobs, f.seeds), f.jobs) {
		// A checkout has the version of a release, which may be another column.
		result.Etcd = etcd
		t := m.cells[cell{result.Scenario, etcd}]
		if t.add(result); t.runs == f.seeds {
			progress(cmd)(printable(fmt.Sprintf("  %s: %s", result.Scenario, t)))
		}
		if err := record(result); err != nil {
			return harnessFault(err)
		}
	}
	return nil
}

// runnerFor returns a runner, or else the outcome of every run on an etcd that cannot
// be had or built. An error means that no other etcd would fare better.
func (f *worldFlags) runnerFor(cmd *cobra.Command, etcd string) (*runner.Runner, *reports.Outcome, error) {
	f.config.Etcd = etcd
	r, err := f.newRunner(cmd)
	var unavailable *etcdmod.UnavailableError
	var fault exitError
	switch {
	case cmd.Context().Err() != nil:
		return nil, nil, cmd.Context().Err()
	case errors.As(err, &unavailable):
		return nil, &reports.Outcome{Status: reports.Error, BadInput: true, Message: err.Error()}, nil
	case errors.As(err, &fault):
		return nil, &reports.Outcome{Status: reports.Error, Message: fault.err.Error()}, nil
	}
	return r, nil, err
}

// write prints how to replay each cell that went wrong, and then the table.
func (m *matrix) write(w io.Writer) error {
	var text strings.Builder
	rows := [][]string{append([]string{"SCENARIO"}, m.etcds...)}
	for _, job := range m.jobs {
		row := []string{job.Path}
		for _, etcd := range m.etcds {
			t := m.cells[cell{job.Path, etcd}]
			row = append(row, t.String())
			if t.telling != nil && exitCodeOf(t.telling.Outcome) != exitPassed {
				fmt.Fprintf(&text, "%s on %s: %s\n  %s\n  replay: %s\n\n", printable(job.Path), printable(etcd), t, reason(t.telling), printable(t.telling.Replay))
			}
		}
		rows = append(rows, row)
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = printable(row[i])
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, text.String())
	return err
}
