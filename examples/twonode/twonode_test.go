package twonode_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/harness"
	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/reports"
)

var full = flag.Bool("full", false, "fuzz 200 runs of each faulty agent and 2,000 of the fixed one, which takes minutes")

func TestMain(m *testing.M) {
	harness.Main(m, harness.Extensions{
		Programs: map[string]func(){
			"manager": program(manager),
			"agent":   program(agent),
			"writer":  program(writer),
			"audit":   program(audit),
		},
		Commands: map[string]func(*world.World, []string) error{"two-voters": twoVoters},
	})
}

// twoVoters asserts that both nodes are started voters. The fuzzer tells failures
// apart by their first line, so that line says what became of each node.
func twoVoters(w *world.World, hosts []string) error {
	if len(hosts) != 2 {
		return fmt.Errorf("%w: want the two hosts, in the order of their reboots", world.ErrBadScenario)
	}
	table, err := w.Members(world.MembersOptions{Voters: hosts})
	if !errors.Is(err, world.ErrFailed) {
		return err
	}
	return fmt.Errorf("the first node %s; the second %s\n%w", fate(w, table, hosts[0]), fate(w, table, hosts[1]), err)
}

func fate(w *world.World, table reports.Table, host string) string {
	role := "is not listed as started"
	if at := slices.IndexFunc(table, func(m reports.Member) bool { return m.Name == host }); at >= 0 {
		role = "is a voter"
		if table[at].Learner {
			role = "is a started learner"
		}
	} else if slices.ContainsFunc(table, func(m reports.Member) bool { return m.Name == "" && m.Learner }) {
		role = "is an unstarted learner"
	}
	switch {
	case w.Running(host) == nil:
		return role
	case w.Exited(world.ExitOptions{Pattern: regexp.MustCompile("cannot fetch cluster info")}, host) == nil:
		return role + ", dead of a failed discovery"
	}
	return role + ", and down"
}

// search fuzzes the report's steps, after replacing each old text of edits by the new one that follows it.
func search(t *testing.T, runs int, edits ...string) []harness.Finding {
	text, err := os.ReadFile("testdata/reboots.txtar")
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "reboots.txtar")
	if err := os.WriteFile(file, []byte(strings.NewReplacer(edits...).Replace(string(text))), 0o644); err != nil {
		t.Fatal(err)
	}
	return harness.Search(t, harness.Params{Files: []string{file}}, runs)
}

func TestFixedAgentRecovers(t *testing.T) {
	runs := 10
	if *full {
		runs = 2000
	}
	for _, finding := range search(t, runs) {
		t.Error(finding)
	}
}

func TestAuditNoticesALoss(t *testing.T) {
	harness.Run(t, harness.Params{Files: []string{"testdata/audit.txtar"}})
}

func TestFindingsReplay(t *testing.T) { harness.Run(t, harness.Params{Dir: "testdata/found"}) }

func TestFuzzerFindsTheRaces(t *testing.T) {
	const race = "the first node is an unstarted learner, dead of a failed discovery; the second is a voter"
	cases := []struct {
		name, want string
		edits      []string
	}{
		{"reported", race, []string{"FORM=fixed", "FORM=reported"}},
		{"reported-swapped", race, []string{"FORM=fixed", "FORM=reported", "master-0=", "master-0=", "master-1=", "master-1=", "master-0", "master-1", "master-1", "master-0"}},
		{"upstream", "removed all voters", []string{"FORM=fixed", "FORM=upstream"}},
	}
	runs := 200
	if !*full {
		cases, runs = cases[:1], 40
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			found := false
			for _, finding := range search(t, runs, c.edits...) {
				t.Logf("%d runs: %s\n%s", finding.Count, finding.Cause, finding.Source)
				found = found || strings.Contains(finding.Cause, c.want) && finding.Source != ""
			}
			if !found {
				t.Errorf("no finding says %q", c.want)
			}
		})
	}
}
