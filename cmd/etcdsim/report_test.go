package main

import (
	"io"
	"testing"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
)

func TestOutputsOverwriteNothingElse(t *testing.T) {
	const text = "cluster n1\nstart n1\neventually healthy n1\n"
	scenario, notes := scenarioFile(t, "a.txtar", text), scenarioFile(t, "notes", text)
	for _, command := range [][]string{{"run"}, {"fuzz"}, {"matrix", "--etcd", etcdmod.Default}} {
		etcdsim(t, append(command, "--junit", scenario, scenario)...).exits(exitBadInput, `--junit: .* is the name of a scenario`)
		etcdsim(t, append(command, "--junit", notes, scenario)...).exits(exitBadInput, `--junit: .* is not a JUnit report`)
	}
	etcdsim(t, "run", "--keep", notes, scenario).exits(exitBadInput, `--keep: .*not a directory`)
	if readText(t, scenario) != text || readText(t, notes) != text {
		t.Error("a file was overwritten")
	}
}

func TestJUnitReplacesAnEmptyFileAndAReport(t *testing.T) {
	flags := reportFlags{junit: scenarioFile(t, "report", "")}
	for range 2 {
		_, err := flags.open(io.Discard)
		mustDo(t, err)
	}
}
