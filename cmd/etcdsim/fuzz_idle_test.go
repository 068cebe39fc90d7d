package main

import (
	"strings"
	"testing"
)

func TestFuzzSaysWhenThereIsNothingToVary(t *testing.T) {
	fuzz := func(start string) *session {
		file := scenarioFile(t, "s.txtar", "cluster n1\n"+start+"\neventually healthy n1\n")
		return etcdsim(t, "fuzz", "--runs", "1", "--out", t.TempDir(), file)
	}
	fuzz("start n1").exits(exitPassed, `s.txtar has no "chaos" or "anytime" line, so it gives fuzz nothing to vary`)
	if said := fuzz("anytime start n1").exits(exitPassed).stderr.String(); strings.Contains(said, "nothing to vary") {
		t.Errorf("a scenario with anytime got: %s", said)
	}
}
