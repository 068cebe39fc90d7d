package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// racy fails when its directory is made late, and needs no etcd.
const racy = "host n1 10.0.0.11\nanytime mkdir n1/made\nsleep 2500ms\nexists n1/made\n"

func TestFuzzWritesFindingsThatFail(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := etcdsim(t, "fuzz", "--runs", "20", "--json", "--shard", "1/2", "--out", filepath.Join(dir, "found"),
		"--junit", filepath.Join(dir, "junit.xml"), scenarioFile(t, "racy.txtar", racy)).exits(exitFailed)
	lines := strings.Split(strings.TrimSpace(s.stdout.String()), "\n")
	var totals fuzzTotals
	mustDo(t, json.Unmarshal([]byte(lines[len(lines)-1]), &totals))
	if totals.Runs != 20 || totals.Findings != 1 || totals.WallSeconds <= 0 || totals.Causes[0].Count != totals.FailedRuns {
		t.Fatalf("got %+v", totals)
	}
	if seed := s.results()[0].Seed; seed%2 != 0 {
		t.Errorf("the seed %d belongs to the other shard", seed)
	}
	etcdsim(t, "run", totals.Causes[0].File).exits(exitFailed, "n1/made")
	if junit := readText(t, dir, "junit.xml"); !strings.Contains(junit, "<failure") {
		t.Errorf("got %s", junit)
	}
}

func TestFuzzWithoutFindings(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "found")
	file := scenarioFile(t, "calm.txtar", strings.Replace(racy, "sleep 2500ms", "settle", 1))
	etcdsim(t, "fuzz", "--runs", "3", "--out", out, file).exits(exitPassed, "3 runs", "0 findings")
	etcdsim(t, "fuzz", "--time", "100ms", "--out", out, file).exits(exitPassed, "0 findings")
	if _, err := os.Stat(out); err == nil {
		t.Error("an empty directory is left")
	}
}

func TestFuzzRefusesBadInput(t *testing.T) {
	t.Parallel()
	file := scenarioFile(t, "racy.txtar", racy)
	for want, args := range map[string][]string{
		"name one scenario file": {file, file},
		"is a directory":         {filepath.Dir(file)},
		"want I/N":               {"--shard", "3/2", file},
		"above zero":             {"--time", "0s", file},
		"cannot write findings":  {"--out", file, file},
		`:2: chaos: the kind is`: {scenarioFile(t, "kind.txtar", "cluster n1\nchaos -faults=disk,fire\n")},
		"in the background":      {scenarioFile(t, "back.txtar", "cluster n1\nchaos -background -faults=recovery\n")},
		"nothing to fuzz":        {scenarioFile(t, "skip.txtar", "cluster n1\nskip\nrunning n1\n")},
	} {
		etcdsim(t, append([]string{"fuzz", "--out", t.TempDir()}, args...)...).exits(exitBadInput, want)
	}
}
