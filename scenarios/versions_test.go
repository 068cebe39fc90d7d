package scenarios_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/textfile"
	"github.com/etcdsim/etcdsim/reports"
)

const (
	versionsManual = "../docs/versions.md"
	// versionsVariable holds "all", or the names of scenarios with commas.
	versionsVariable = "ETCDSIM_VERSIONS"
	// versionsSeeds is what matrix and bisect run.
	versionsSeeds = 10
)

// A fixedBug is a row of the manual's table. Its lastBad is "" if the table says that it is not checked.
type fixedBug struct {
	name, report, lastBad, good string
	failure                     *regexp.Regexp
}

func (bug fixedBug) path() string { return filepath.Join("fixed", bug.name+".txtar") }

func readFixedBugs(t *testing.T) (bugs []fixedBug) {
	manual, err := os.ReadFile(versionsManual)
	if err != nil {
		t.Fatal(err)
	}
	row := regexp.MustCompile(`^\| .*\[\w+\]\((https://[^)]+)\).* \| \[.+\]\(\.\./scenarios/fixed/(\S+)\.txtar\) ` +
		`\| (?:(v\S+)|v\S+ \(not checked\)) \| (?:v\S+ \(checked on )?(v[\d.]+)\)? \| ` + "`(.+)`" + ` \|$`)
	for line := range strings.SplitSeq(textfile.Clean(manual), "\n") {
		if !strings.HasPrefix(line, "|") || !strings.Contains(line, "scenarios/fixed/") {
			continue
		}
		cells := row.FindStringSubmatch(line)
		if cells == nil {
			t.Fatalf("%s: want report, scenario, two releases and a pattern in the row\n%s", versionsManual, line)
		}
		failure, err := regexp.Compile(cells[5])
		if err != nil {
			t.Fatalf("%s: %v", versionsManual, err)
		}
		bugs = append(bugs, fixedBug{report: cells[1], name: cells[2], lastBad: cells[3], good: cells[4], failure: failure})
	}
	return bugs
}

// TestVersions always checks that the manual's table and the directory agree. It runs
// only the rows that versionsVariable names, as each needs two more builds of etcd.
func TestVersions(t *testing.T) {
	bugs := readFixedBugs(t)
	var listed []string
	for _, bug := range bugs {
		listed = append(listed, bug.path())
		if source, err := os.ReadFile(bug.path()); err != nil || !strings.Contains(string(source), bug.report) {
			t.Errorf("%s does not link to %s (%v)", bug.path(), bug.report, err)
		}
	}
	slices.Sort(listed)
	if files, err := runner.Find("fixed"); err != nil || !slices.Equal(files, listed) {
		t.Errorf("%s lists\n%q\nbut there are\n%q (%v)", versionsManual, listed, files, err)
	}

	for name := range strings.FieldsSeq(strings.ReplaceAll(os.Getenv(versionsVariable), ",", " ")) {
		chosen := slices.DeleteFunc(slices.Clone(bugs), func(bug fixedBug) bool { return name != "all" && name != bug.name })
		if len(chosen) == 0 {
			t.Errorf("%s names %q, which is neither \"all\" nor a scenario in %s", versionsVariable, name, versionsManual)
		}
		for _, bug := range chosen {
			if bug.lastBad != "" {
				t.Run(bug.name+"/bad", bug.checkBad)
			}
			t.Run(bug.name+"/good", bug.checkGood)
		}
	}
}

func (bug fixedBug) checkBad(t *testing.T) {
	failed := 0
	for _, result := range bug.runOn(t, bug.lastBad) {
		switch {
		case result.Status == reports.Fail && bug.showsIn(result):
			failed++
		case result.Status != reports.Pass:
			t.Errorf("want a failure with %#q, got %s: %s\n%s", bug.failure, result.Status, result.Message, result.Replay)
		}
	}
	t.Logf("%d of %d seeds show the bug on %s", failed, versionsSeeds, bug.lastBad)
	if failed == 0 {
		t.Errorf("%s is not bad", bug.lastBad)
	}
}

func (bug fixedBug) checkGood(t *testing.T) {
	for _, result := range bug.runOn(t, bug.good) {
		if result.Status != reports.Pass {
			t.Errorf("want a pass, got %s: %s\n%s", result.Status, result.Message, result.Replay)
		} else if bug.showsIn(result) {
			t.Errorf("%#q is no sign of the bug, as it matches a run that passes\n%s", bug.failure, result.Replay)
		}
	}
}

func (bug fixedBug) showsIn(result *reports.Result) bool {
	return bug.failure.MatchString(result.Message) || slices.ContainsFunc(result.Events, func(e reports.Event) bool {
		return e.Kind == reports.KindLog && bug.failure.MatchString(e.Text)
	})
}

func (bug fixedBug) runOn(t *testing.T, etcd string) []*reports.Result {
	scenario, err := runner.Load(bug.path(), script.Dialect{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := runner.New(t.Context(), runner.Config{Etcd: etcd, Progress: func(news string) { t.Log(news) }})
	if err != nil {
		t.Fatal(err)
	}
	return slices.Collect(r.RunAll(t.Context(), runner.Seeds([]runner.Job{{Scenario: scenario}}, versionsSeeds), runtime.GOMAXPROCS(0)))
}
