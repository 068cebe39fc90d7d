package main

import (
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/reports"
)

func TestJudge(t *testing.T) {
	s, err := script.Parse("s", []byte("cluster n1\nstart n1\neventually members -voters=n1\nmembers -count=1\n"))
	if err != nil {
		t.Fatal(err)
	}
	ended := func(status reports.Status, line int) *reports.Result {
		return &reports.Result{Outcome: reports.Outcome{Status: status, Line: line}}
	}
	passed := func(line int, id uint64, url string) *reports.Result {
		r := ended(reports.Pass, 0)
		table := reports.Table{{ID: id, Name: "n1", PeerURLs: []string{url}, ClientURLs: []string{url}}}
		r.Events = []reports.Event{{Kind: reports.KindOutput, Line: line, Text: table.String()}}
		return r
	}
	for name, c := range map[string]struct {
		simulated, actual *reports.Result
		want              verdict
	}{
		"other IDs":          {passed(3, 1, "http://a:1"), passed(3, 2, "http://a:1"), agrees},
		"other URLs":         {passed(3, 1, "http://a:1"), passed(3, 1, "http://b:1"), differs},
		"table not pinned":   {passed(4, 1, "http://a:1"), passed(4, 1, "http://b:1"), agrees},
		"one fails":          {ended(reports.Pass, 0), ended(reports.Fail, 3), differs},
		"fail at one line":   {ended(reports.Fail, 3), ended(reports.Fail, 3), failsOnBoth},
		"fail at two lines":  {ended(reports.Fail, 3), ended(reports.Fail, 4), differs},
		"two harness faults": {ended(reports.Error, 3), ended(reports.Error, 3), differs},
		"skipped":            {ended(reports.Pass, 0), ended(reports.Skip, 0), oneEngine},
	} {
		if got, detail := judge(s, c.simulated, c.actual); got != c.want {
			t.Errorf("%s: got %q, want %q\n%s", name, got, c.want, detail)
		}
	}
}

func TestSummarize(t *testing.T) {
	for _, c := range []struct {
		verdicts []verdict
		text     string
		ok       bool
	}{
		{[]verdict{agrees, agrees, agrees, agreesAlone, oneEngine}, "4 of 5 scenarios run on both engines (80.0%): 0 differ, 4 agree (1 only", true},
		{[]verdict{agrees, agrees, agrees, oneEngine}, "below 80%", false},
		{[]verdict{agrees, differs}, "DIFFERS: a.txtar", false},
	} {
		var comparisons []comparison
		for _, v := range c.verdicts {
			comparisons = append(comparisons, comparison{path: "a.txtar", verdict: v})
		}
		if text, ok := summarize(comparisons, 80); ok != c.ok || !strings.Contains(text, c.text) {
			t.Errorf("%v: got %v with\n%s", c.verdicts, ok, text)
		}
	}
}
