package scenarios_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/etcdsim/etcdsim/harness"
	"github.com/etcdsim/etcdsim/internal/build/etcdbin"
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

// needRealEngine keeps a plain "go test" from building etcd and waiting in real time.
func needRealEngine(t *testing.T) {
	t.Helper()
	if os.Getenv(etcdbin.PathVariable) != "" {
		return
	}
	const reason = "the real engine builds etcd and takes real time; to run it, fetch the old releases " +
		"with internal/build/etcdbin/fetch-old.sh DIR and set " + etcdbin.PathVariable + "=DIR"
	if os.Getenv("ETCDSIM_NO_SKIP") == "1" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

func TestFoundingReportsOnTheRealEngine(t *testing.T) {
	needRealEngine(t)
	files, err := filepath.Glob("five-reports/*.txtar")
	if err != nil || len(files) != 5 {
		t.Fatalf("want five scenarios, got %v: %v", files, err)
	}
	harness.Run(t, harness.Params{Files: files, Real: true})
}

// On 3.1 the scenario demands the very message of the report.
func TestFirstReportOnRealEtcd31(t *testing.T) {
	needRealEngine(t)
	harness.Run(t, harness.Params{Files: []string{"five-reports/srv-ssl-records-without-tls.txtar"}, Real: true, Etcd: "v3.1.12"})
}

// TestRealScenarios runs the files of real. Those that need further builds of etcd run only with
// ETCDSIM_REAL=all. A scenario that is skipped, as for a missing release, fails the test.
func TestRealScenarios(t *testing.T) {
	needRealEngine(t)
	all := os.Getenv("ETCDSIM_REAL") == "all"
	files, err := runner.Find("real")
	if err != nil {
		t.Fatal(err)
	}
	var jobs []runner.Job
	for _, file := range files {
		scenario, err := runner.Load(file, script.Dialect{})
		if err != nil {
			t.Fatal(err)
		}
		if !all && needsFurtherBuilds(scenario) {
			t.Logf(`%s is left to "make test-real", as it builds further releases of etcd`, file)
			continue
		}
		jobs = append(jobs, runner.Job{Scenario: scenario})
	}
	if len(jobs) == 0 {
		t.Fatal("there is nothing to run")
	}

	r, err := runner.New(t.Context(), runner.Config{Engine: engine.Real, Progress: func(news string) { t.Log(news) }})
	if err != nil {
		t.Fatal(err)
	}
	const atOnce = 3 // real runs mostly wait
	for result := range r.RunAll(t.Context(), slices.Values(jobs), atOnce) {
		if result.Status != reports.Pass {
			t.Errorf("%s:%d: %s: %s\n%s", result.Scenario, result.Line, result.Status, result.Message, result.Replay)
			continue
		}
		t.Logf("%s passed in %.0fs", result.Scenario, result.WallSeconds)
	}
}

// needsFurtherBuilds reports whether a scenario names a release from 3.5 on, other than the default.
// Older ones come as binaries.
func needsFurtherBuilds(scenario *runner.Scenario) bool {
	built := regexp.MustCompile(`(?m)^version .* (v3\.(?:[5-9]|\d\d)\.\d+)`)
	return slices.ContainsFunc(built.FindAllSubmatch(scenario.Source, -1), func(match [][]byte) bool {
		return string(match[1]) != etcdmod.Default
	})
}
