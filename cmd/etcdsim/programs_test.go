package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	toolbox   = "toolbox=../../internal/engine/testdata/toolbox/main"
	nodeagent = "nodeagent=../../examples/daemon"
	reboots   = "../../examples/daemon/reboots.txtar"
)

// treeOf writes files into a new directory.
func treeOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		mustDo(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		mustDo(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

// onHost returns a scenario file whose lines have the host a.
func onHost(t *testing.T, lines string) string {
	return filepath.Join(treeOf(t, map[string]string{"s.txtar": "host a 10.0.0.1\n" + lines}), "s.txtar")
}

func TestADaemonReplaysAlsoForADebuggerAndWithCoverage(t *testing.T) {
	t.Parallel()
	trace := func(flags ...string) string {
		args := append([]string{"run", "--json", "--program", nodeagent, reboots}, flags...)
		return etcdsim(t, args...).exits(exitPassed).results()[0].Trace
	}
	profile := filepath.Join(t.TempDir(), "cover.out")
	want := trace()
	for _, flags := range [][]string{nil, {"--debug"}, {"--coverprofile", profile}} {
		if got := trace(flags...); got != want {
			t.Errorf("with %q the trace is %s, want %s", flags, got, want)
		}
	}
	if trace("--seed", "2") == want {
		t.Error("another seed gives the same trace")
	}
	counts, err := os.ReadFile(profile)
	mustDo(t, err)
	// Seven agents ran, of which some were killed. None was given a wrong list of peers.
	for _, line := range []string{`status.go:16\.\S+ 1 7`, `etcd.go:25\.\S+ 1 0`} {
		if !regexp.MustCompile(`(?m)^example.com/nodeagent/` + line + `$`).Match(counts) {
			t.Errorf("no %s in:\n%s", line, counts)
		}
	}
}

func TestProgramsThatCannotWork(t *testing.T) {
	t.Parallel()
	const goMod = "module m\n\ngo 1.20\n"
	file := onHost(t, "on a p\n")
	for want, files := range map[string]map[string]string{
		`holds no Go file`:         {"go.mod": goMod},
		`it is package lib`:        {"go.mod": goMod, "a.go": "package lib"},
		`a.go:2:\d+: undefined: x`: {"go.mod": goMod, "a.go": "package main\nfunc main() { x() }"},
		`m/c uses cgo`: {
			"go.mod": goMod, "a.go": "package main\nimport _ \"m/c\"\nfunc main() {}", "c/c.go": "package c\nimport \"C\"",
		},
	} {
		etcdsim(t, "run", "--program", "p="+treeOf(t, files), file).exits(exitBadInput, want)
	}
	etcdsim(t, "vet", file).exits(exitBadInput, `unknown program "p".*--program`)
	etcdsim(t, "vet", "--program", "p=.", file).exits(exitPassed)
	etcdsim(t, "vet", "--program", "etcd=.", file).exits(exitBadInput, `choose another name`)
	etcdsim(t, "run", "--engine", "real", "--program", "p=.", file).exits(exitBadInput, `the simulator's`)
}

func TestAProgramsModuleIsOnlyRead(t *testing.T) {
	t.Parallel()
	const main = `package main
import "dep"
func main() { for began := dep.Now(); dep.Now().Sub(began) < 1e9; {}; dep.Say("%s") }`
	// The module is old, has a vendor directory, and sorts before every package of Go's.
	files := map[string]string{
		"go.mod": "module a\n\ngo 1.16\n\nrequire dep v0.0.0\n\nreplace dep => ./absent\n", "main.go": fmt.Sprintf(main, "first"),
		"vendor/modules.txt": "# dep v0.0.0 => ./absent\n## explicit\ndep\n# dep => ./absent\n",
		"vendor/dep/dep.go": `package dep
import ("os"; "time")
var host, _ = os.Hostname()
var Now = time.Now
func Say(text string) { os.Stdout.WriteString(text + " on " + host) }`,
	}
	dir := treeOf(t, files)
	for _, word := range []string{"first", "second"} {
		mustDo(t, os.WriteFile(filepath.Join(dir, "main.go"), fmt.Appendf(nil, main, word), 0o666))
		etcdsim(t, "run", "--program", "p="+dir, onHost(t, "on '-stdout=^"+word+" on a$' a p\n")).exits(exitPassed)
	}
	entries, _ := os.ReadDir(dir)
	if goMod, _ := os.ReadFile(filepath.Join(dir, "go.mod")); len(entries) != 3 || string(goMod) != files["go.mod"] {
		t.Errorf("the module now holds %v, and\n%s", entries, goMod)
	}
}

func TestAProgramStaysInsideItsHost(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does the overlay see every system call")
	}
	secret := filepath.Join(treeOf(t, map[string]string{"secret": "x"}), "secret")
	etcdsim(t, "run", "--program", toolbox, onHost(t, "on a toolbox escape "+secret+`
stdout '^dots: true$'
stdout '^raw open: function not implemented$'
stdout '^raw remove: function not implemented$'
stdout '^link: true$'
stdout '^raw socket: address family not supported'
stderr '^etcdsim: toolbox.escape calls unix.Open, which needs a system call that a simulated host refuses$'
stderr 'calls (os|syscall).Symlink,'
`)).exits(exitPassed)
	_, err := os.Stat(secret)
	mustDo(t, err)
}

func TestAProgramFailsItsRunAtOnce(t *testing.T) {
	t.Parallel()
	file := onHost(t, "after 1s on a toolbox note fail 'two hold the lock'\nsleep 1h\n")
	result := etcdsim(t, "run", "--json", "--program", toolbox, file).exits(exitFailed, `toolbox on a fails the run: two hold the lock`).results()[0]
	if result.SimulatedSeconds > 2 || !strings.Contains(result.Replay, "--program "+toolbox) {
		t.Errorf("it failed after %v s, and replays by %s", result.SimulatedSeconds, result.Replay)
	}
}

// guestsOf lists the users' programs that live in a session.
func guestsOf(session int) (pids []string) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is well formed
	for _, path := range stats {
		stat, _ := os.ReadFile(path) // it may have ended
		_, rest, _ := strings.Cut(string(stat), "(program) ")
		if fields := strings.Fields(rest); len(fields) > 3 && fields[0] != "Z" && fields[3] == fmt.Sprint(session) {
			pids = append(pids, filepath.Dir(path))
		}
	}
	return pids
}

func TestNoProgramOutlivesItsRun(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("this test reads /proc")
	}
	file := onHost(t, "after 0s on a toolbox hold\nsleep 1s\non a toolbox spin\n")
	await := func(s *session, count int) {
		for deadline := time.Now().Add(5 * time.Minute); len(guestsOf(s.Process.Pid)) != count; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("want %d programs, got %v", count, guestsOf(s.Process.Pid))
			}
		}
	}
	for _, sig := range []os.Signal{os.Kill, os.Interrupt, nil} {
		s := etcdsim(t, "run", "--watchdog", "2s", "--program", toolbox, file)
		s.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		mustDo(t, s.Start())
		await(s, 2)
		if sig == nil {
			s.exits(exitHarness, `clock stood still`, `toolbox\.spin`)
		} else {
			mustDo(t, s.Process.Signal(sig))
			_ = s.Wait() // it was signalled
		}
		await(s, 0)
	}
}
