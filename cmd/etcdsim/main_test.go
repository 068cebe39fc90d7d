package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/reports"
)

const asCommand = "ETCDSIM_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
		os.Exit(0)
	}
	os.Exit(m.Run())
}

// A session is one run of the command, in a process of its own.
type session struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func etcdsim(t *testing.T, args ...string) *session {
	self, err := os.Executable()
	mustDo(t, err)
	s := &session{Cmd: exec.Command(self, args...), t: t}
	s.Env, s.Stdout, s.Stderr = append(s.Environ(), asCommand+"=1"), &s.stdout, &s.stderr
	return s
}

// exits waits for the command, and checks its code and that its output matches each pattern.
func (s *session) exits(code exitCode, patterns ...string) *session {
	s.t.Helper()
	if s.Process == nil {
		mustDo(s.t, s.Start())
	}
	_ = s.Wait() // the code says it all
	output := s.stdout.String() + s.stderr.String()
	if got := s.ProcessState.ExitCode(); got != int(code) {
		s.t.Fatalf("%v exited with %d, want %d:\n%s", s.Args[1:], got, code, output)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			s.t.Errorf("%v: no %s in:\n%s", s.Args[1:], pattern, output)
		}
	}
	return s
}

func (s *session) results() (results []reports.Result) {
	s.t.Helper()
	for line := range strings.Lines(s.stdout.String()) {
		var result reports.Result
		if strings.HasPrefix(line, "{") {
			mustDo(s.t, json.Unmarshal([]byte(line), &result))
			results = append(results, result)
		}
	}
	return results
}

func mustDo(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scenarioFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	mustDo(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func readText(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	mustDo(t, err)
	return string(data)
}

func TestHelpAndVersion(t *testing.T) {
	etcdsim(t, "help").exits(exitPassed, `Available Commands`, `eventually`)
	etcdsim(t, "help", "run").exits(exitPassed, `--seed N`)
	etcdsim(t, "help", "member", "add").exits(exitPassed, `member add \[-learner\]`)
	etcdsim(t, "help", "nonsense").exits(exitBadInput, `no command "nonsense"`)
	etcdsim(t, "rn").exits(exitBadInput, `Did you mean this\?\s+run`)
	etcdsim(t, "version").exits(exitPassed, `etcd v3\.\d+\.\d+ by default, go1\.`)
	etcdsim(t, "completion", "bash").exits(exitPassed, `complete .*etcdsim`)
	etcdsim(t, "completion").exits(exitPassed, `zsh`)
	etcdsim(t, "completion", "foo").exits(exitBadInput, `unknown command "foo"`)
}

func TestExamplesOverwriteNothing(t *testing.T) {
	const name = "five-reports/single-node-from-environment.txtar"
	etcdsim(t, "examples").exits(exitPassed, name+`\n +Run by hand`)
	dir := t.TempDir()
	etcdsim(t, "examples", dir).exits(exitPassed, `; 0 were there`)
	etcdsim(t, "vet", dir).exits(exitPassed, `^$`)
	mustDo(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o644))
	etcdsim(t, "examples", dir).exits(exitPassed, `wrote 0 scenarios`, `kept .*`+name)
	if got := readText(t, dir, name); got != "mine" {
		t.Errorf("the file now holds %q", got)
	}
}
