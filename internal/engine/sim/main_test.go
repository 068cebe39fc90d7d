package sim_test

import (
	"net/netip"
	"os"
	"strconv"
	"testing"

	"github.com/etcdsim/etcdsim/harness"
	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine/testdata/toolbox"
)

// bodies holds what the program "call" runs, by the value of its variable BODY.
// Like every package variable, it is shared by all the processes of a world.
var bodies []func()

func TestMain(m *testing.M) {
	harness.Main(m, harness.Extensions{Programs: map[string]func(){"toolbox": toolbox.Main, "call": func() {
		i, _ := strconv.Atoi(os.Getenv("BODY"))
		bodies[i]()
	}}})
}

// Package lockstep runs the same files on a process of its own.
func TestAProgramThatIsAFunction(t *testing.T) {
	harness.Run(t, harness.Params{Dir: "../testdata/both", Seeds: 3})
}

// A rig is a world with the hosts a and b.
type rig struct {
	*world.World
	t *testing.T
}

func simulate(t *testing.T, scenario func(rig), params ...harness.Params) {
	t.Helper()
	t.Parallel()
	harness.Simulate(t, func(w *world.World) {
		w.Must(w.AddHost("a", netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("fd00::1")))
		w.Must(w.AddHost("b", netip.MustParseAddr("10.0.0.3"), netip.MustParseAddr("fd00::3")))
		scenario(rig{w, t})
	}, params...)
}

func register(body func()) string {
	bodies = append(bodies, body)
	return "BODY=" + strconv.Itoa(len(bodies)-1)
}

// run runs body as a process on host, and waits for it. What body reports to the
// test is that process's output.
func (r rig) run(host string, body func()) string {
	r.t.Helper()
	out, err := r.On(host, world.Command{Program: "call", Env: []string{register(body)}})
	if err != nil || r.t.Failed() {
		r.t.Fatalf("%v\n%s%s", err, out.Stdout, out.Stderr)
	}
	return out.Stdout
}

// start runs body as the service HOST/call, and returns that name.
func (r rig) start(host string, body func()) string {
	name := host + "/call"
	r.Must(r.Setenv(name, register(body)))
	r.Must(r.Start(name))
	return name
}

// must ends a process, and so its test, with a panic.
func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
