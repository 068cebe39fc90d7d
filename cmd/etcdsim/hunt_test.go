package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestHunt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := etcdsim(t, "hunt", "--runs", "2", "--json", "--out", dir, "--corpus", dir, "--unreached", filepath.Join(dir, "unreached")).exits(exitPassed)
	var totals fuzzTotals
	mustDo(t, json.Unmarshal(s.stdout.Bytes(), &totals))
	if c := totals.Coverage; totals.Runs != 2 || c.Reached == 0 || c.Reached >= c.Points || len(c.Packages) == 0 {
		t.Errorf("got %+v", totals)
	}
	if list := readText(t, dir, "unreached"); !strings.Contains(list, "etcdmain.startGateway\n") || strings.Contains(list, "etcdserver.NewServer\n") {
		t.Errorf("got %s", list)
	}
	if corpus := readText(t, dir, "hunt.json"); !strings.Contains(corpus, `"members"`) {
		t.Errorf("got %s", corpus)
	}
	mustDo(t, os.WriteFile(filepath.Join(dir, "hunt.json"), []byte("mine"), 0o644))
	etcdsim(t, "hunt", "--out", dir, "--corpus", dir).exits(exitBadInput, "no corpus of etcdsim")
	etcdsim(t, "hunt", "my.txtar").exits(exitBadInput, "etcdsim fuzz")
}

func TestKnownFindingsDoNotFail(t *testing.T) {
	t.Parallel()
	found, file := t.TempDir(), scenarioFile(t, "racy.txtar", racy)
	fuzz := func(known string) []string {
		return []string{"fuzz", "--runs", "8", "--shrink-runs", "2", "--out", found, "--known", known, file}
	}
	etcdsim(t, fuzz(found)...).exits(exitFailed, "a new failure in run")
	etcdsim(t, fuzz(found)...).exits(exitPassed, "known: ", "0 findings")
	const host = "host n1 10.0.0.11\n"
	for text, want := range map[string]exitCode{
		host + "known-bug https://example.test/1 made\nexists n1/made\n": exitPassed,
		host + "exists n1/made\n": exitPassed,
		host + "known-bug https://example.test/1 gone\nexists n1/made\n": exitFailed,
		"# cause: {\"kind\":\"line-failed\",\"subject\":\"exists\"}\r\n": exitPassed,
		"# cause: {\"kind\":\"durability\"}\n":                           exitFailed,
		"# cause: {\"kind\n":                                             exitBadInput,
	} {
		etcdsim(t, fuzz(scenarioFile(t, "known.txtar", text))...).exits(want)
	}
}
