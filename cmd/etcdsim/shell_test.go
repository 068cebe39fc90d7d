package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/term"
)

func shellWith(t *testing.T, input string, args ...string) *session {
	s := etcdsim(t, append([]string{"shell"}, args...)...)
	s.Stdin = strings.NewReader(input)
	return s
}

func TestShellGoesOnFromAFileAndSavesWhatRan(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "saved.txtar")
	shellWith(t, strings.Join([]string{
		"\ufeff$ on n1 etcdctl put colour green", "on n1 etcdctl put colour red", "undo", "on n2 etcdctl get colour", "# a comment", "",
		"poweroff n3", "STATUS", "logs n3 1", "save " + saved, "save " + saved, "exit", "nonsense",
	}, "\r\n"), clusterFile(t, "", "n1 n2 n3", "")).exits(exitPassed,
		`took back "on n1 etcdctl put colour red"\ncolour\ngreen\n`, `n3 \(10.0.0.13\): powered off\n[^\n]+\nsaved; replay: etcdsim run`)
	text, err := os.ReadFile(saved)
	if mustDo(t, err); strings.Contains(string(text), "red") || !strings.HasSuffix(string(text), "get colour\npoweroff n3\n") {
		t.Errorf("saved:\n%s", text)
	}
	etcdsim(t, "run", saved).exits(exitPassed)
	shellWith(t, "save "+saved).exits(exitBadInput, "stdin:1: .* exists, and is left as it is")
}

func TestShellKeepsAFailureAndDropsAMistake(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "saved.txtar")
	const start = "cluster n1 n2\nstart n1\n"
	shellWith(t, start+"eventually -within=5s healthy n1\nstatus\nsave "+saved).exits(exitFailed, "Likely cause", `Hosts at [5-9]\.`)
	if text, _ := os.ReadFile(saved); string(text) != start+"try eventually -within=5s healthy n1\n" {
		t.Errorf("saved:\n%s", text)
	}
	shellWith(t, start+"begin n2\non n1 sh -c frobnicate\nlogs n9\nstart n2\neventually healthy n2\nundo\nundo").exits(exitBadInput,
		`stdin:3: unknown command "begin"`, `lack the command "frobnicate".*\nThe line is dropped`, "stdin:5: want logs HOST", `took back "start n2"`)
	shellWith(t, "start n2\neventually healthy n1 n2\nstatus", scenarioFile(t, "f.txtar", start+"healthy n1\npoweroff n1\n")).exits(exitFailed,
		"stands after line 3", `n2 \(10.0.0.12\): (leader|follower)`)
}

func TestCtrlCClearsTheLine(t *testing.T) {
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{&keys{terminal: strings.NewReader("wipe n1\x02\x02\x03status\r")}, io.Discard}, "")
	if line, err := editor.ReadLine(); line != "status" || err != nil {
		t.Errorf("got %q, %v", line, err)
	}
}

func TestSharedStart(t *testing.T) {
	for choices, want := range map[string]string{"": "s", "start": "start ", "start status": "sta", "n1 n10": "n1"} {
		if got := sharedStart(strings.Fields(choices), "s"); got != want {
			t.Errorf("%s: got %q, want %q", choices, got, want)
		}
	}
}
