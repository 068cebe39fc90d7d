package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

func TestMatrixTable(t *testing.T) {
	m := newCells([]*runner.Scenario{{Path: "a.txtar"}}, columns([]string{"3.5.0", " v3.6.0", "v3.5.0", "", "../etcd", "v3.7.0", "v3.4.0"}))
	for etcd, runs := range map[string]string{"v3.5.0": "pfef", "v3.6.0": "pppp", "../etcd": "ssss", "v3.7.0": "ppep"} {
		m.cells[cell{"a.txtar", etcd}] = tallyOf(etcd, runs)
	}
	var got strings.Builder
	if err := m.write(&got); err != nil {
		t.Fatal(err)
	}
	const why = "  line 3: healthy n1: no \uFFFD[2Jleader\n  replay: again\n\n"
	const want = "a.txtar on v3.5.0: FAIL 2/4, ERROR 1/4\n" + why + "a.txtar on v3.7.0: ERROR 1/4\n" + why +
		"SCENARIO  v3.5.0               v3.6.0  ../etcd  v3.7.0     v3.4.0\n" +
		"a.txtar   FAIL 2/4, ERROR 1/4  ok      skip     ERROR 1/4  -\n\n"
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &got, want)
	}
}

func TestMatrixReportsEveryEtcdThatCannotBeHad(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.txtar"), []byte("cluster n1\n! running n1\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	root := newRoot()
	root.SetOut(&out)
	root.SetErr(io.Discard)
	root.SetArgs([]string{"matrix", "--json", "--etcd", "v3.4.0,v3.6", dir})
	var exit exitError
	if err := root.ExecuteContext(t.Context()); !errors.As(err, &exit) || exit.code != exitBadInput {
		t.Fatalf("got %v, want exit code 2", err)
	}
	results := json.NewDecoder(strings.NewReader(out.String()))
	for _, want := range []string{"v3.4.0 is too old", "three numbers"} {
		var result reports.Result
		if err := results.Decode(&result); err != nil || result.Status != reports.Error || !strings.Contains(result.Message, want) {
			t.Errorf("got %+v, %v; want an error with %q", result.Outcome, err, want)
		}
	}
}
