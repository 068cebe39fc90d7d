// Package background runs what a scenario schedules with "after" and "when": functions
// that wait for a time or for a cue while the script goes on. It keeps their errors for
// "settle", and does not know what they do.
package background

import (
	"slices"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

const (
	// cuePatience is how long Settle waits for a cue once no other task is left.
	cuePatience = time.Minute
	cuePoll     = 100 * time.Millisecond
)

// Tasks are the concurrent steps that Settle has not seen yet. They are safe for concurrent use.
type Tasks struct {
	sv *supervise.Supervisor

	mu      sync.Mutex
	pending []*task
	stalls  []*supervise.Armed // since the latest Unstall
}

// A wait is for something that may never come.
type wait interface {
	Pending() bool
	Cancel()
}

type task struct {
	label string
	wait  wait            // nil if the task ends by itself
	done  <-chan struct{} // closed once err is set
	err   error
}

// New returns no tasks.
func New(sv *supervise.Supervisor) *Tasks { return &Tasks{sv: sv} }

// After calls f once d has passed. label stands for it in errors.
func (ts *Tasks) After(d time.Duration, label string, f func() error) error {
	if d < 0 {
		return outcome.Badf("cannot wait for %v; want a duration of zero or more", d)
	}
	ts.begin(&task{label: label}, func() error {
		if err := ts.sv.Sleep(d); err != nil {
			return err
		}
		return f()
	})
	return nil
}

// When calls f the next time that the named service reaches a cue. If within is above
// zero, it gives up after that long, and that is no failure.
func (ts *Tasks) When(name string, cue supervise.Cue, within time.Duration, label string, f func() error) error {
	wait, err := ts.sv.WaitFor(name, cue)
	if err != nil {
		return err
	}
	t := &task{label: label}
	if within > 0 {
		time.AfterFunc(within, wait.Cancel)
	} else {
		t.wait = wait
	}
	// The goroutine starts now, because one that a simulated process starts belongs to it.
	ts.begin(t, func() error {
		switch reached, err := wait.Reached(); {
		case reached:
			return f()
		case err != nil:
			return err
		case within > 0 || wait.Unseen() != nil:
			return wait.Unseen()
		}
		return outcome.Failf("it never ran: %s", wait.Missed())
	})
	return nil
}

func (ts *Tasks) begin(t *task, f func() error) {
	done := make(chan struct{})
	t.done = done
	ts.mu.Lock()
	ts.pending = append(ts.pending, t)
	ts.mu.Unlock()
	go func() {
		defer close(done)
		t.err = outcome.Failf("it ended its goroutine") // stays if f calls runtime.Goexit, as t.Fatal does
		t.err = outcome.Classify(f())
	}()
}

// Settle waits for every task, and fails if one failed, or if its cue has not come a
// minute after the others ended. A task must not call it.
func (ts *Tasks) Settle() error {
	for deadline := time.Now().Add(cuePatience); ; {
		busy, waits := ts.unfinished()
		var err error
		switch {
		case busy != nil:
			err = ts.sv.Await(busy.done)
			deadline = time.Now().Add(cuePatience)
		case len(waits) == 0 || ts.failed():
			err = ts.collect()
			cancel(waits)
			return err
		case time.Now().Before(deadline):
			err = ts.sv.Sleep(cuePoll)
		default:
			cancel(waits)
		}
		if err != nil {
			return err
		}
	}
}

func cancel(waits []wait) {
	for _, w := range waits {
		w.Cancel()
	}
}

// unfinished returns a task that will end by itself, or else the waits of those that are left.
func (ts *Tasks) unfinished() (busy *task, waits []wait) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, t := range ts.pending {
		if t.wait != nil && t.wait.Pending() {
			waits = append(waits, t.wait)
		} else if !supervise.IsClosed(t.done) {
			return t, nil
		}
	}
	return nil, waits
}

func (t *task) failed() bool { return supervise.IsClosed(t.done) && t.err != nil }

func (ts *Tasks) failed() bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return slices.ContainsFunc(ts.pending, (*task).failed)
}

// collect forgets the tasks, and returns the first error that is fatal, or else the first.
func (ts *Tasks) collect() (first error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, t := range ts.pending {
		if t.failed() && (first == nil || outcome.Fatal(t.err) && !outcome.Fatal(first)) {
			first = outcome.Frame(t.label+": ", t.err, "")
		}
	}
	ts.pending = nil
	return first
}
