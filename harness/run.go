package harness

import (
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/format"
)

// Run gives each scenario file a parallel subtest, named by its path beneath
// p.Dir. It fails if there is none.
func Run(t *testing.T, p Params) {
	t.Helper()
	if sched.InWorld {
		return // this process is on its way to a call of Simulate
	}
	files := p.files(t)
	r := newRunner(t, p, false)
	for _, file := range files {
		name, err := filepath.Rel(p.Dir, file)
		if err != nil || p.Dir == "" || !filepath.IsLocal(name) {
			name = filepath.Base(file)
		}
		t.Run(strings.TrimSuffix(name, filepath.Ext(name)), func(t *testing.T) {
			t.Parallel()
			runSeeds(t, r, p, p.load(t, file))
		})
	}
}

func (p Params) files(tb testing.TB) []string {
	tb.Helper()
	paths := p.Files
	if p.Dir != "" {
		paths = append([]string{p.Dir}, paths...)
	}
	if len(paths) == 0 {
		tb.Fatal("there is nothing to run; set Params.Dir or Params.Files")
	}
	files, err := runner.Find(paths...)
	if err != nil {
		tb.Fatal(err)
	}
	return files
}

func (p Params) load(tb testing.TB, file string) *runner.Scenario {
	tb.Helper()
	scenario, err := runner.Load(file, p.dialect())
	if err != nil {
		tb.Fatal(err)
	}
	return scenario
}

// runSeeds stops at the first run that does not pass.
func runSeeds(t *testing.T, r *runner.Runner, p Params, scenario *runner.Scenario) {
	t.Helper()
	first, count := p.seeds(t)
	for job := range runner.Seeds([]runner.Job{{Scenario: scenario, Seed: first, Update: p.Update, Keep: p.Keep}}, count) {
		result := r.Run(t.Context(), job)
		result.Replay = seedVariable + "=" + strconv.FormatUint(result.Seed, 10) + " " + goTestLine(t)
		var text strings.Builder
		if err := format.Text(&text, result, format.Style{Verbose: testing.Verbose() && count == 1}); err != nil {
			t.Fatal(err)
		}
		// The headline has only the first line of what a scenario in Go has logged.
		_, rest, _ := strings.Cut(strings.TrimSpace(result.Message), "\n")
		if (result.Status == reports.Pass || result.Status == reports.Skip) && result.KnownBug == "" {
			text.WriteString(rest)
		}
		switch report := "\n" + strings.TrimSuffix(text.String(), "\n"); result.Status {
		case reports.Pass:
			t.Log(report)
		case reports.Skip:
			t.Skip(report)
		default:
			t.Fatal(report)
		}
	}
}

// goTestLine is the command that runs this test again, from anywhere in its module.
func goTestLine(tb testing.TB) string {
	words := []string{"go", "test", "-count=1", "-run", runner.TestPattern(tb.Name())}
	info, ok := debug.ReadBuildInfo()
	if !ok || !strings.HasSuffix(info.Path, ".test") {
		return runner.ShellJoin(append(words, packageDir)...)
	}
	for _, setting := range info.Settings {
		if setting.Key == "-tags" {
			words = append(words, "-tags", setting.Value)
		}
	}
	return runner.ShellJoin(append(words, strings.TrimSuffix(info.Path, ".test"))...)
}
