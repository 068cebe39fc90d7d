package diagnose_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/diagnose"
)

const corpusDir = "../../scenarios"

var (
	cure = regexp.MustCompile(`(?m)^# The (lasting )?cure`)
	// These lines change nothing, and wait out a timeout for each host.
	unhealthy = regexp.MustCompile(`(?m)^! healthy .*$`)
)

// corpus returns the scenarios that the simulator can run by their names, such as "dns/srv-wrong-scheme".
func corpus(t *testing.T) map[string]*txtar.Archive {
	t.Helper()
	files, err := runner.Find(corpusDir)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]*txtar.Archive{}
	for _, file := range files {
		scenario, err := runner.Load(file, script.Dialect{})
		if err != nil {
			t.Fatal(err)
		}
		if scenario.Script.Unsupported(engine.Sim, etcdmod.Default) != "" || filepath.Base(filepath.Dir(file)) == "real" {
			continue
		}
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(file), corpusDir+"/"), ".txtar")
		if all[name], err = txtar.ParseFile(file); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

// endingIn runs script with the files of a scenario and one more step, and
// reports whether it got as far as that step.
func endingIn(t *testing.T, scenario *txtar.Archive, script, step string) (*reports.Result, bool) {
	t.Helper()
	script = unhealthy.ReplaceAllString(script, "") + step + "\n"
	// Vet refuses a file that only the lines which were cut off use.
	files := slices.DeleteFunc(slices.Clone(scenario.Files), func(f txtar.File) bool {
		top, _, _ := strings.Cut(f.Name, "/")
		return !regexp.MustCompile(`(?m)^[^#\n]*\s` + regexp.QuoteMeta(top) + `[\s/=,]`).MatchString(script)
	})
	r := simulate(t, "scenario", string(txtar.Format(&txtar.Archive{Comment: []byte(script), Files: files})))
	last := strings.Count(script, "\n")
	return r, slices.ContainsFunc(r.Events, func(e reports.Event) bool { return e.Kind == reports.KindStep && e.Line == last })
}

// health asserts that every host which a script starts is healthy.
func health(script string) string {
	var hosts []string
	for line := range strings.Lines(script) {
		if words := strings.Fields(strings.ReplaceAll(line, ",", " ")); len(words) > 0 && (words[0] == "start" || words[0] == "join") {
			hosts = append(hosts, words[1:]...)
		}
	}
	hosts = slices.DeleteFunc(hosts, func(word string) bool { return word[0] == '-' })
	slices.Sort(hosts)
	return "eventually -within=1s healthy " + strings.Join(slices.Compact(hosts), ",")
}

// Every scenario that has a cure is cut off before it. One that the table lacks counts as a miss.
func TestTrueCauseComesFirst(t *testing.T) {
	table, err := os.ReadFile("testdata/corpus.txt")
	if err != nil {
		t.Fatal(err)
	}
	all := corpus(t)
	var hits, broken atomic.Int64
	for line := range strings.Lines(string(table)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		name, rest, _ := strings.Cut(strings.TrimSpace(line), " | ")
		want, step, _ := strings.Cut(rest, " | ")
		scenario := all[name]
		delete(all, name)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if scenario == nil || !cure.Match(scenario.Comment) {
				t.Fatal("there is no such scenario with a cure")
			}
			script := cure.Split(string(scenario.Comment), 2)[0]
			r, reached := endingIn(t, scenario, script, cmp.Or(step, health(script)))
			if want == "healthy" {
				if got := diagnose.Run(r.Events); r.Status != reports.Pass || len(got) > 0 {
					t.Errorf("want a pass and no diagnosis, got %+v and:\n%s", got, report(r))
				}
				return
			}
			broken.Add(1)
			if !reached || r.Status != reports.Fail || firstCause(r) != want {
				t.Fatalf("want a failure at the last line with the cause %s, got:\n%s", want, report(r))
			}
			hits.Add(1)
		})
	}
	for name, scenario := range all {
		if cure.Match(scenario.Comment) {
			t.Logf("testdata/corpus.txt lacks %s", name)
			broken.Add(1)
		}
	}
	t.Cleanup(func() {
		t.Logf("the true cause came first in %d of %d", hits.Load(), broken.Load())
		if hits.Load()*10 < broken.Load()*9 {
			t.Error("want at least 90%")
		}
	})
}

// Each scenario runs to its end, through its cure if it has one. If all that it
// started is then one healthy cluster, nothing that it went through may count.
func TestHealthyClusterGetsNoDiagnosis(t *testing.T) {
	var tried, healthy atomic.Int64
	all := corpus(t)
	for name, scenario := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := string(scenario.Comment)
			if !strings.Contains(script, "\nstart ") {
				return
			}
			r, reached := endingIn(t, scenario, script, health(script)+"\nclusters 1")
			// The check of health may fail, so it is enough to have begun it.
			reached = reached || r.Line > strings.Count(script, "\n")
			if r.KnownBug != "" || r.Status == reports.Skip {
				return
			}
			tried.Add(1)
			if !reached {
				t.Fatalf("the scenario did not get to its end:\n%s", report(r))
			}
			if r.Status != reports.Pass {
				return // it leaves some member down, or several clusters
			}
			healthy.Add(1)
			if got := diagnose.Run(r.Events); len(got) > 0 {
				r.Status, r.Diagnosis = reports.Fail, got
				t.Errorf("want no diagnosis, got:\n%s", report(r))
			}
		})
	}
	t.Cleanup(func() {
		t.Logf("%d of %d scenarios end in a healthy cluster", healthy.Load(), tried.Load())
		if healthy.Load() == 0 || healthy.Load()*3 < tried.Load()*2 {
			t.Error("want at least two in three, or this test says little")
		}
	})
}
