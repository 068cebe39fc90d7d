package world

import (
	"runtime"
	"slices"

	"github.com/etcdsim/etcdsim/internal/world/oracle"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// The three outcomes besides success. Test for them with [errors.Is].
var (
	// ErrFailed marks an assertion that is false, or an operation that was refused,
	// timed out or exited non-zero. Only this kind is worth negating or retrying.
	ErrFailed = outcome.ErrFailed
	// ErrBadScenario marks a call that makes no sense, such as one for an unknown
	// host. If the engine lacks what it asks for, it is [errors.ErrUnsupported] too.
	ErrBadScenario = outcome.ErrBadScenario
	// ErrHarness marks a fault of etcdsim or of the machine.
	ErrHarness = outcome.ErrHarness
)

// Must ends a Go scenario at the caller's line unless err is nil. Unlike t.Fatal,
// it keeps a bad scenario and a fault of the harness apart from a failure, and
// skips the scenario if the engine lacks what it asks for.
func (w *World) Must(err error) { w.must(err) }

// must blames the line that has called its caller.
func (w *World) must(err error) {
	if err == nil {
		return
	}
	_, file, line, _ := runtime.Caller(2)
	w.hosts.Abort(&placedError{outcome.Classify(err), file, line})
	runtime.Goexit()
}

// A placedError knows the line of Go at which it ended a scenario.
type placedError struct {
	error
	file string
	line int
}

func (e *placedError) Unwrap() error                  { return e.error }
func (e *placedError) Place() (file string, line int) { return e.file, e.line }

// Unasked returns each panic and breach so far, where [World.Err] returns only the first.
// It is for etcdsim's own use.
func (w *World) Unasked() []error {
	all := append(w.hosts.Panics(), w.hosts.Hung(), w.judge.Err(), oracle.CheckHistory(w.workload.Running()),
		oracle.CheckLoad(w.traffic.Peek(), w.cluster.HostOf))
	return slices.DeleteFunc(all, func(err error) bool { return err == nil })
}

// HasPanicked reports whether there is a panic that nothing excuses. It is for etcdsim's own use.
func (w *World) HasPanicked() bool { return len(w.hosts.Panics()) > 0 }

// Noticed is [World.Breaches] without what is costly to judge, such as a load. It is for etcdsim's own use.
func (w *World) Noticed() []error { return append(w.hosts.Panics(), w.judge.Breaches()...) }

// Breaches returns every panic, and all that the oracles and a running load have found. It is
// for etcdsim's own use.
func (w *World) Breaches() []error {
	return slices.Concat(w.Noticed(), []error{
		w.hosts.Hung(), oracle.CheckHistory(w.workload.Running()), oracle.CheckLoad(w.traffic.Peek(), w.cluster.HostOf),
	})
}
