package scenarios_test

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/textfile"
	"github.com/etcdsim/etcdsim/reports"
)

// wrongDir holds scenarios that must not pass. Each opens with how it must end:
//
//	# status: fail, error or skip
//	# message: REGEXP
//	# engine: sim or real, if that is its verdict on only one
//
// What vet refuses is an error.
const wrongDir = "testdata/wrong"

// A wrongCase is a file of wrongDir.
type wrongCase struct {
	path    string
	source  []byte
	status  reports.Status
	message *regexp.Regexp
	only    engine.Kind
}

func readWrongCase(t *testing.T, path string) wrongCase {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	head := regexp.MustCompile(`^# status: (fail|error|skip)\n# message: (.+)\n(?:# engine: (sim|real)\n)?`)
	fields := head.FindStringSubmatch(textfile.Clean(source))
	if fields == nil {
		t.Fatalf("%s does not open with `%s`", path, head)
	}
	message, err := regexp.Compile(fields[2])
	if err != nil {
		t.Fatalf("%s:2: %v", path, err)
	}
	return wrongCase{path, source, reports.Status(fields[1]), message, engine.Kind(fields[3])}
}

func (c wrongCase) check(t *testing.T, got reports.Outcome, replay string) {
	t.Helper()
	if got.Status != c.status || !c.message.MatchString(got.Message) {
		t.Errorf("%s: want %s with `%s`, got %s: %s\n%s", c.path, c.status, c.message, got.Status, got.Message, replay)
	}
}

func (c wrongCase) run(t *testing.T, r *runner.Runner, kind engine.Kind, seeds int) {
	scenario, err := runner.Parse(c.path, c.source)
	if _, refused := errors.AsType[script.Problems](err); refused {
		c.check(t, reports.Outcome{Status: reports.Error, Message: err.Error()}, "")
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if c.only != "" && c.only != kind {
		t.Skipf("it is only for the engine %s", c.only)
	}
	if why := scenario.Script.Unsupported(kind, etcdmod.Default); why != "" && kind == engine.Real {
		t.Skip(why)
	}
	for job := range runner.Seeds([]runner.Job{{Scenario: scenario}}, seeds) {
		result := r.Run(t.Context(), job)
		c.check(t, result.Outcome, result.Replay)
	}
}

func runWrongCases(t *testing.T, kind engine.Kind, seeds int) {
	files, err := runner.Find(wrongDir)
	if err != nil {
		t.Fatal(err)
	}
	r, err := runner.New(t.Context(), runner.Config{Engine: kind, Progress: func(news string) { t.Log(news) }})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			readWrongCase(t, file).run(t, r, kind, seeds)
		})
	}
}

// TestWrong runs each file with one seed, or with as many as ETCDSIM_SEEDS says.
func TestWrong(t *testing.T) {
	text := cmp.Or(os.Getenv("ETCDSIM_SEEDS"), "1")
	seeds, err := strconv.Atoi(text)
	if err != nil || seeds < 1 {
		t.Fatalf("ETCDSIM_SEEDS=%s is no number of seeds; want a whole number from 1 up", text)
	}
	runWrongCases(t, engine.Sim, seeds)
}

func TestRealWrong(t *testing.T) {
	if os.Getenv("ETCDSIM_REAL") != "all" {
		t.Skip(`this takes minutes of real time, so it is left to "make test-real"`)
	}
	needRealEngine(t)
	runWrongCases(t, engine.Real, 1)
}

func TestSearchLeavesOutTheWrongScenarios(t *testing.T) {
	files, err := runner.Find(".")
	if err != nil || slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, "testdata") }) {
		t.Errorf("got %q, %v", files, err)
	}
}
