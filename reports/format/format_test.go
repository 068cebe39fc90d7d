package format_test

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/format"
)

const hostile = `</script><img src=x onerror="document.title='hit'"><!--]]>` + "\x1b[2J\x00\xff"

func logged(at time.Duration, host, level, msg, fields string) reports.Event {
	return reports.Event{At: at, Kind: reports.KindLog, Host: host, Program: "etcd", Text: fmt.Sprintf(`{"level":%q,"ts":"t","msg":%q%s}`, level, msg, fields)}
}

// sample is a run of 10 s in which n1 leads from 2 s on, and n2 is added at 4 s and exits.
func sample() *reports.Result {
	const s = time.Second
	return &reports.Result{
		Scenario: "dir/join.txtar", Seed: 7, Etcd: "v3.7.4", Engine: "sim", SimulatedSeconds: 10, WallSeconds: 0.25,
		Outcome:   reports.Outcome{Status: reports.Fail, Line: 3, Command: "healthy n2", Message: "want n2 healthy\ngot no answer"},
		Replay:    "etcdsim run --seed 7 dir/join.txtar",
		Source:    "# Join.\nstart n1\nhealthy n2\n",
		Diagnosis: []reports.Diagnosis{{ID: "an-id", Cause: "A cause.", Evidence: []string{"a line"}, Cure: "A cure."}},
		Events: []reports.Event{
			{Kind: reports.KindHost, Host: "n1", Addrs: []string{"10.0.0.11"}},
			{Kind: reports.KindHost, Host: "n2", Addrs: []string{"10.0.0.12"}},
			{At: s, Kind: reports.KindStep, Line: 2, Text: "start n1"},
			{At: s, Kind: reports.KindOutput, Line: 2, Text: "printed\n"},
			{At: s, Kind: reports.KindStart, Host: "n1", Program: "etcd", Start: &reports.Start{Args: []string{"--name=n1"}, Service: true}},
			logged(s, "n1", "warn", "simple token is not cryptographically signed", ""),
			logged(s, "n1", "info", "newRaft a [peers: [], term: 0]", ""),
			logged(s, "n1", "info", "added member", `,"cluster-id":"c1","added-peer-id":"a","added-peer-peer-urls":["http://n1:2380"]`),
			logged(2*s, "n1", "info", "raft.node: a elected leader a at term 2", ""),
			logged(2*s, "n1", "info", "ready to serve client requests", ""),
			logged(4*s, "n1", "info", "added member", `,"cluster-id":"c1","added-peer-id":"b","added-peer-peer-urls":["http://n2:2380"]`),
			{At: 5 * s, Kind: reports.KindStep, Line: 3, Text: "healthy n2"},
			{At: 5 * s, Kind: reports.KindFault, Fault: &reports.Fault{Area: "net", Command: "net isolate n2", Hosts: []string{"n2"}}},
			{At: 5 * s, Kind: reports.KindStart, Host: "n2", Program: "etcd"},
			{At: 6 * s, Kind: reports.KindQuery, Host: "n2", Query: &reports.Query{Name: "n1", Type: "A", Result: "NXDOMAIN"}},
			logged(7*s, "n2", "fatal", "discovery failed", `,"error":"no peer","stacktrace":"long"`),
			{At: 7 * s, Kind: reports.KindExit, Host: "n2", Program: "etcd", Exit: &reports.Exit{Code: 1}},
			logged(8*s, "n1", "warn", "prober detected unhealthy status", `,"remote-peer-id":"b","error":"refused"`),
			logged(10*s, "n1", "warn", "prober detected unhealthy status", `,"remote-peer-id":"b","error":"refused"`),
		},
	}
}

// poisoned has hostile text wherever a scenario or a log can put it.
func poisoned() *reports.Result {
	r := sample()
	r.Scenario, r.Command, r.Message, r.Replay, r.Source, r.Etcd = hostile, hostile, hostile, hostile, hostile, hostile
	r.KnownBug = "javascript:document.title='hit'"
	r.Diagnosis = []reports.Diagnosis{{ID: hostile, Cause: hostile, Evidence: []string{hostile}, Cure: hostile}}
	for _, kind := range []reports.Kind{reports.KindHost, reports.KindStep, reports.KindOutput, reports.KindTable, reports.KindLog} {
		r.Events = append(r.Events, reports.Event{At: 10 * time.Second, Kind: kind, Host: hostile, Text: "panic: " + hostile, Table: reports.Table{{Name: hostile}}})
	}
	return r
}

func text(t *testing.T, r *reports.Result, style format.Style) string {
	t.Helper()
	var out strings.Builder
	if err := format.Text(&out, r, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestText(t *testing.T) {
	r := sample()
	want := `FAIL  dir/join.txtar  10.0s simulated, 0.25s wall
  dir/join.txtar:3: healthy n2
    want n2 healthy
    got no answer

  Hosts at 10.000s:
    n1 (10.0.0.11): leader since 2.000s, member a of cluster c1
        10.000s warn  prober detected unhealthy status remote-peer-id=b: refused (2 times)
    n2 (10.0.0.12): etcd exited with code 1 at 7.000s
         7.000s fatal discovery failed: no peer
    in force since 5.000s: net isolate n2

  Likely cause: A cause. [an-id]
    - a line
    Cure: A cure.

  seed 7, etcd v3.7.4, engine sim, ` + runtime.Version() + `
  replay: etcdsim run --seed 7 dir/join.txtar

`
	if got := text(t, r, format.Style{}); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	r.Outcome = reports.Outcome{Status: reports.Pass, KnownBug: "https://example.test/1"}
	if got, want := text(t, r, format.Style{}), "ok    dir/join.txtar  10.0s simulated, 0.25s wall  known bug: https://example.test/1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := text(t, r, format.Style{Verbose: true, Color: true}); !strings.Contains(got, "start n1\n") || !strings.Contains(got, "printed\x1b[0m\n") {
		t.Errorf("verbose colour output lacks the step or its output: %q", got)
	}
	if got := text(t, poisoned(), format.Style{Verbose: true}); strings.ContainsAny(got, "\x1b\x00") || !strings.Contains(got, `\x1b[2J\x00\xff`) {
		t.Errorf("control characters are not spelled out: %q", got)
	}
}

func TestLog(t *testing.T) {
	var out strings.Builder
	if err := format.Log(&out, sample().Events, "n2"); err != nil {
		t.Fatal(err)
	}
	want := `   5.000s -- etcd started:
   7.000s {"level":"fatal","ts":"t","msg":"discovery failed","error":"no peer","stacktrace":"long"}
   7.000s -- etcd exited with code 1
`
	if out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &out, want)
	}
}

func TestJUnit(t *testing.T) {
	results := []*reports.Result{poisoned()}
	for seed, status := range []reports.Status{reports.Pass, reports.Skip, reports.Error} {
		r := sample()
		r.Status, r.Seed = status, uint64(seed)
		results = append(results, r)
	}
	var out strings.Builder
	if err := format.JUnit(&out, results); err != nil {
		t.Fatal(err)
	}
	var doc struct {
		Cases []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(out.String()), &doc); err != nil || len(doc.Cases) != 4 {
		t.Fatalf("got %d cases and error %v from:\n%s", len(doc.Cases), err, &out)
	}
	if got, want := doc.Cases[0].Failure, text(t, results[0], format.Style{}); got != want {
		t.Errorf("the failure reads back as:\n%s\nwant:\n%s", got, want)
	}
	if got, want := doc.Cases[2].Name, "join [etcd v3.7.4, seed 1]"; got != want {
		t.Errorf("got the name %q, want %q", got, want)
	}
	if want := `<testsuite name="etcdsim" tests="4" failures="1" errors="1" time="1.000" skipped="1">`; !strings.Contains(out.String(), want) {
		t.Errorf("want %s in:\n%s", want, &out)
	}
}

func publish(t *testing.T, dir string, results ...*reports.Result) {
	t.Helper()
	site, err := format.NewSite(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		if err := site.Add(r); err != nil {
			t.Fatal(err)
		}
	}
	if err := site.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestIndexKeepsEarlierRuns(t *testing.T) {
	dir, other := t.TempDir(), sample()
	other.Scenario = "elsewhere/join.txtar"
	publish(t, dir, sample())
	publish(t, dir, other)
	publish(t, dir, other)
	index, err := os.ReadFile(filepath.Join(dir, "index.html"))
	if page := string(index); err != nil || strings.Count(page, ">dir/<") != 1 || strings.Count(page, ">elsewhere/<") != 1 {
		t.Errorf("want each of the two runs once, got (%v):\n%s", err, index)
	}
}

func TestSiteReplacesOnlyItsOwnFiles(t *testing.T) {
	dir := t.TempDir()
	theirs, index := filepath.Join(dir, "join-v3.7.4-seed7.html"), filepath.Join(dir, "index.html")
	if err := os.WriteFile(theirs, []byte("notes"), 0o666); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		publish(t, dir, sample(), sample())
	}
	if files, err := os.ReadDir(dir); len(files) != 4 {
		t.Errorf("got %v (%v), want the user's file, two runs and the index", files, err)
	}
	if err := os.Rename(theirs, index); err != nil {
		t.Fatal(err)
	}
	if _, err := format.NewSite(dir); err == nil || !strings.Contains(err.Error(), "choose another directory") {
		t.Errorf("NewSite over the user's index: got %v", err)
	}
	if got, err := os.ReadFile(index); string(got) != "notes" {
		t.Errorf("the user's file holds %q (%v)", got, err)
	}
}
