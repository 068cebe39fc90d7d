package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/reports"
)

func TestExplain(t *testing.T) {
	const logs = "../../reports/diagnose/testdata/logs/3.4.23/"
	explain := func(stdin string, args ...string) (string, error) {
		var out strings.Builder
		root := newRoot()
		root.SetArgs(append([]string{"explain"}, args...))
		root.SetIn(strings.NewReader(stdin))
		root.SetOut(&out)
		err := root.ExecuteContext(t.Context())
		return out.String(), err
	}
	for _, c := range []struct{ arg, stdin, want string }{
		{logs + "healthy.log.gz", "", "No cause found"},
		{"-", "Error: etcdserver: unhealthy cluster\n", "[reconfig-unhealthy]\n  - stdin:1: Error: etcdserver"},
		{"-", "a shopping list\n", "error: found no line of etcd's log"},
		{"-", "\x1f\x8b cut short", "error: reading stdin: "},
		{logs, "", "is a directory"},
	} {
		got, err := explain(c.stdin, c.arg)
		if err != nil {
			got = "error: " + err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("explain %s with the input %q: got %q, want %q in it", c.arg, c.stdin, got, c.want)
		}
	}
	out, err := explain("", "--json", logs+"healthy.log.gz", logs+"data-lost.log.gz")
	var cause reports.Diagnosis
	if err != nil || json.Unmarshal([]byte(out), &cause) != nil || cause.ID != "data-lost" {
		t.Errorf("explain --json: got %q and error %v", out, err)
	}
}
