package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/internal/search/survive"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/format"
)

type surviveFlags struct {
	worldFlags
	reportFlags
	opts survive.Options
	save string
}

func newSurvive() *cobra.Command {
	var f surviveFlags
	cmd := &cobra.Command{
		Use:   "survive [flags] FILE",
		Short: "Try the common failures on a deployment, and say what it survives",
		Long: `Survive takes a scenario that ends in a healthy cluster, such as an import. Under steady
writes it tries each failure on each host, in a run of its own. The table says how long writes
stopped, whether the cluster came back by itself, whether a write was lost, and why.

It exits with 1 only if the scenario itself fails, or an acknowledged write is lost.`,
		Args: needsOneFile,
		RunE: f.run,
	}
	f.worldFlags.register(cmd)
	f.registerEtcd(cmd)
	f.reportFlags.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print one JSON object for each row")
	flags.Var(positive[uint64]{&f.opts.Seed}, "seed", "use the seed `N`, not the file's seed line or 1")
	flags.DurationVar(&f.opts.Lasts, "for", survive.DefaultLasts, "let each failure last for `D`")
	flags.DurationVar(&f.opts.Patience, "patience", survive.DefaultPatience, "then give the cluster `D` to come back")
	flags.StringSliceVar(&f.opts.Only, "only", nil, "try only the failures or rows with these `NAMES`, such as crash,lost-disk-n1")
	flags.StringVar(&f.save, "save", "", "write each row into `DIR` as a scenario")
	var failures []string
	for _, failure := range reports.Failures() {
		failures = append(failures, string(failure))
	}
	_ = cmd.RegisterFlagCompletionFunc("only", cobra.FixedCompletions(failures, cobra.ShellCompDirectiveNoFileComp)) // fails only for an unknown flag
	return cmd
}

func (f *surviveFlags) run(cmd *cobra.Command, args []string) (err error) {
	if f.opts.Lasts <= 0 || f.opts.Patience <= 0 {
		return errors.New("--for and --patience must be above zero, such as 30s")
	}
	if f.opts.Scenario, err = loadOne(cmd, args[0], f.dialect()); err != nil {
		return err
	}
	if f.save != "" {
		if err := checkWritable(f.save); err != nil {
			return fmt.Errorf("--save: cannot write into %q: %w", f.save, err)
		}
	}
	report, err := f.open(cmd.OutOrStdout())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(harnessFault(report.close()), err) }()
	if f.opts.Runner, err = f.newRunner(cmd); err != nil {
		return err
	}
	f.opts.Jobs = f.jobs
	plan, err := survive.Prepare(cmd.Context(), f.opts)
	if unfit, ok := errors.AsType[*survive.UnfitError](err); ok {
		printErr := format.Text(cmd.ErrOrStderr(), unfit.Result, format.Style{Color: useColor(cmd.ErrOrStderr())})
		if err := errors.Join(printErr, report.record(unfit.Result)); err != nil {
			return harnessFault(err)
		}
		return exitError{cmp.Or(report.code, exitBadInput), unfit}
	} else if err != nil {
		return err
	}
	code, err := f.try(cmd, plan, report)
	return cmp.Or(cmd.Context().Err(), harnessFault(err), code.exit())
}

// try runs the rows. A cluster that needs an operator is a result like any other, and changes no exit code.
func (f *surviveFlags) try(cmd *cobra.Command, plan *survive.Plan, report *report) (code exitCode, err error) {
	table := plan.Survival
	var scenarios []string
	counter := func(text string) {
		if isTerminal(cmd.ErrOrStderr()) && !f.json {
			fmt.Fprint(cmd.ErrOrStderr(), "\r\x1b[K", text)
		}
	}
	for row, result := range plan.Run(cmd.Context()) {
		if row.File, err = f.keep(result); err != nil {
			return code, err
		}
		if f.json {
			err = json.NewEncoder(report.out).Encode(row)
		}
		if err := errors.Join(err, report.record(result)); err != nil {
			return code, err
		}
		if row.Error != "" {
			code = max(code, exitBadInput, exitCodeOf(result.Outcome))
		} else if row.LostWrites > 0 {
			code = max(code, exitFailed)
		}
		table.Rows, scenarios = append(table.Rows, row), append(scenarios, result.Scenario)
		counter(fmt.Sprintf("%d of %d failures", len(table.Rows), plan.Len()))
	}
	counter("")
	if report.site != nil {
		report.site.Summarize(format.SurvivalSummary(&table, scenarios))
	}
	if f.json {
		for _, note := range format.SurvivalNotes(&table) {
			progress(cmd)(note)
		}
		return code, nil
	}
	if err := format.Survival(report.out, &table, format.Style{Color: useColor(report.out)}); err != nil {
		return code, err
	}
	if f.save != "" {
		fmt.Fprintf(report.out, "saved %s in %s\n", counted(len(table.Rows), "scenario"), printable(f.save))
	}
	return code, nil
}

// keep saves a row's scenario if the user wants that, and says in its result how to run it again.
func (f *surviveFlags) keep(result *reports.Result) (path string, err error) {
	if f.save == "" {
		result.Replay = ""
		return "", nil
	}
	file := fuzz.Finding{Name: result.Scenario, Source: []byte(result.Source), Result: result}
	return file.Save(f.save, f.opts.Runner)
}
