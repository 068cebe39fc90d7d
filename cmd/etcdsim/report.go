package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/format"
)

// reportFlags choose the forms in which results are written.
type reportFlags struct {
	json, verbose bool
	junit, html   string
}

func (f *reportFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.junit, "junit", "", "write JUnit XML to `FILE`")
	cmd.Flags().StringVar(&f.html, "html", "", "write an HTML report into `DIR`")
}

// A report sends each result wherever the flags say, and keeps the exit code.
type report struct {
	flags  reportFlags
	out    io.Writer
	site   *format.Site
	junit  []*reports.Result
	counts map[reports.Status]int
	code   exitCode
}

// open fails before any run if a report could not be written after it.
func (f *reportFlags) open(out io.Writer) (*report, error) {
	r := &report{flags: *f, out: out, counts: map[reports.Status]int{}}
	if f.junit != "" {
		err := checkJUnitTarget(f.junit)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(f.junit), 0o777)
		}
		if err == nil {
			err = r.writeJUnit()
		}
		if err != nil {
			return nil, fmt.Errorf("--junit: %w", err)
		}
	}
	if f.html != "" {
		var err error
		if r.site, err = format.NewSite(f.html); err != nil {
			return nil, fmt.Errorf("--html: %w", err)
		}
	}
	return r, nil
}

// checkJUnitTarget keeps a report from replacing anything but a report. When the flag's
// value is forgotten, the first scenario takes its place.
func checkJUnitTarget(path string) error {
	if filepath.Ext(path) == ".txtar" {
		return fmt.Errorf("%s is the name of a scenario; name the report first, as in --junit report.xml", path)
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		head, err := io.ReadAll(io.LimitReader(file, 4096))
		if err != nil {
			return err
		}
		if head = bytes.TrimLeft(head, "\ufeff \t\r\n"); !bytes.HasPrefix(head, []byte("<")) || !bytes.Contains(head, []byte("<testsuite")) {
			return fmt.Errorf("%s exists and is not a JUnit report; name another file, or remove it", path)
		}
	}
	return nil
}

// add prints a result and records it.
func (r *report) add(result *reports.Result) error {
	var err error
	if r.flags.json {
		err = json.NewEncoder(r.out).Encode(result)
	} else {
		err = format.Text(r.out, result, format.Style{Color: useColor(r.out), Verbose: r.flags.verbose})
	}
	return errors.Join(err, r.record(result))
}

// addRefused prints vet's problems as vet does.
func (r *report) addRefused(stderr io.Writer, result *reports.Result) error {
	fmt.Fprintln(stderr, result.Message)
	if r.flags.json {
		return r.add(result)
	}
	return r.record(result)
}

// record counts a result and puts it in the files, without printing it.
func (r *report) record(result *reports.Result) error {
	r.counts[result.Status]++
	r.code = max(r.code, exitCodeOf(result.Outcome))
	if r.flags.junit != "" {
		kept := *result
		if exitCodeOf(kept.Outcome) == exitPassed {
			kept.Events = nil
		}
		r.junit = append(r.junit, &kept)
	}
	if r.site != nil {
		return r.site.Add(result)
	}
	return nil
}

func (r *report) summarize() {
	if r.flags.json {
		return
	}
	fmt.Fprintf(r.out, "%d passed, %d failed", r.counts[reports.Pass], r.counts[reports.Fail])
	if n := r.counts[reports.Skip]; n > 0 {
		fmt.Fprintf(r.out, ", %d skipped", n)
	}
	if n := r.counts[reports.Error]; n > 0 {
		fmt.Fprintf(r.out, ", %d could not run", n)
	}
	fmt.Fprintln(r.out)
}

func (r *report) close() error {
	var errs []error
	if r.flags.junit != "" {
		errs = append(errs, r.writeJUnit())
	}
	if r.site != nil {
		errs = append(errs, r.site.Close())
	}
	return errors.Join(errs...)
}

func (r *report) writeJUnit() error {
	file, err := os.Create(r.flags.junit)
	if err != nil {
		return err
	}
	return errors.Join(format.JUnit(file, r.junit), file.Close())
}
