package realengine_test

import (
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/realengine"
	"github.com/etcdsim/etcdsim/internal/engine/realengine/confine"
)

// insideVariable marks the confined run of a test, and holds its argument.
const insideVariable = "REALENGINE_TEST_INSIDE"

// longEnough bounds a wait for something that must happen.
const longEnough = 20 * time.Second

func TestMain(m *testing.M) {
	realengine.Init(lookup)
	os.Exit(m.Run())
}

func skip(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("ETCDSIM_NO_SKIP") == "1" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// confinedCommand runs the test t again, confined, with arg for inside to return.
func confinedCommand(t *testing.T, arg string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	cmd := exec.Command(self, "-test.run=^"+t.Name()+"$", "-test.v", "-test.timeout=2m")
	cmd.Env = append(os.Environ(), insideVariable+"="+arg, "TMPDIR="+t.TempDir())
	check(t, confine.Confine(cmd))
	return cmd
}

func inside() (arg string, ok bool) { return os.LookupEnv(insideVariable) }

func runConfined(t *testing.T, arg string) {
	t.Helper()
	out, err := confinedCommand(t, arg).CombinedOutput()
	checkAvailable(t, fmt.Sprint(confine.ExplainStart(err), string(out)))
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Fatalf("%v\n%s", err, out)
	}
}

func checkAvailable(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(text, confine.ErrUnavailable.Error()) {
		skip(t, text)
	}
}

// A world is an engine under test.
type world struct {
	engine.Engine
	t   *testing.T
	dir string
}

// withWorld runs body in a confined process.
func withWorld(t *testing.T, body func(w *world)) {
	t.Helper()
	if _, ok := inside(); ok {
		body(newWorld(t, nil))
		return
	}
	t.Parallel()
	runConfined(t, "")
}

func newWorld(t *testing.T, binaries map[string]realengine.Binaries) *world {
	t.Helper()
	dir := t.TempDir()
	e, err := realengine.New(realengine.Config{Dir: dir, Binaries: binaries})
	check(t, err)
	t.Cleanup(func() { check(t, e.Close()) })
	return &world{e, t, dir}
}

func parseAddrs(texts ...string) (addrs []netip.Addr) {
	for _, text := range texts {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	return addrs
}

func (w *world) host(name string, addrs ...string) engine.Host {
	w.t.Helper()
	check(w.t, os.MkdirAll(filepath.Join(w.dir, name), 0o755))
	h, err := w.AddHost(name, parseAddrs(addrs...))
	check(w.t, err)
	return h
}

func (w *world) links(links ...engine.Link) {
	w.t.Helper()
	check(w.t, w.SetLinks(links))
}

// write makes a file in the work directory, and returns its path.
func (w *world) write(name, text string, mode os.FileMode) string {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	check(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(w.t, os.WriteFile(path, []byte(text), mode))
	return path
}

func (w *world) wait(p engine.Process) engine.Exit {
	w.t.Helper()
	select {
	case <-p.Done():
	case <-time.After(longEnough):
		w.t.Fatal("the process did not end")
	}
	return p.Exit()
}

// eachLine leaves out what the race detector says about a host without /proc.
func eachLine(f func(line string)) func(engine.Stream, []byte) {
	return func(_ engine.Stream, line []byte) {
		if !strings.Contains(string(line), "==WARNING: reading executable name failed") {
			f(string(line))
		}
	}
}

// run returns the lines and the exit of a program.
func (w *world) run(h engine.Host, spec engine.Spec) (lines []string, exit engine.Exit) {
	w.t.Helper()
	spec.Output = eachLine(func(line string) { lines = append(lines, line) })
	p, err := h.Start(spec)
	check(w.t, err)
	exit = w.wait(p)
	return lines, exit
}

// An agent is the test's end of runAgent.
type agent struct {
	engine.Process
	t        *testing.T
	commands io.Writer
	answers  chan string
}

func (w *world) agent(h engine.Host, listenOn ...string) *agent {
	w.t.Helper()
	stdin, commands := io.Pipe()
	a := &agent{t: w.t, commands: commands, answers: make(chan string, 1000)}
	var err error
	a.Process, err = h.Start(engine.Spec{Program: "agent", Stdin: stdin, Output: eachLine(func(line string) {
		a.answers <- strings.TrimSpace(line)
	})})
	check(w.t, err)
	for _, addr := range listenOn {
		a.expect("listen "+addr, "ok")
	}
	return a
}

func (a *agent) ask(command string) string {
	a.t.Helper()
	fmt.Fprintln(a.commands, command)
	select {
	case answer := <-a.answers:
		return answer
	case <-time.After(2 * longEnough):
		a.t.Fatalf("%s: no answer", command)
		return ""
	}
}

// expect waits long for an answer, and briefly for silence.
func (a *agent) expect(command, want string) {
	a.t.Helper()
	patience := longEnough
	if want == "silent" {
		patience = 150 * time.Millisecond
	}
	a.ask("patience " + patience.String())
	if got := a.ask(command); got != want {
		a.t.Fatalf("%s: got %q, want %q", command, got, want)
	}
}

// ping sends a byte on the agent's connection, and expects want of the echo.
func (a *agent) ping(want string) {
	a.t.Helper()
	a.expect("send", "ok")
	a.expect("receive", want)
}

func (a *agent) connect(addr string) {
	a.t.Helper()
	a.expect("dial "+addr, "ok")
	a.ping("ok")
}
