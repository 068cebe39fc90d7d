package world

import (
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// triggerPatience is how long Settle waits for a trigger once no other step is left.
const triggerPatience = time.Minute

// headStart is how long a process stays stopped after it fires a trigger, so that
// a step which kills or pauses it does so at that very line.
const headStart = time.Millisecond

// steps are the concurrent steps that Settle has not seen yet.
type steps struct {
	mu      sync.Mutex
	pending []*step
}

type step struct {
	label   string
	trigger *trigger      // nil for a step that waits for a time
	done    chan struct{} // closed once err is set
	err     error
}

// A trigger waits for the next time that a service logs a line or syncs.
type trigger struct {
	service *service
	pattern *regexp.Regexp // nil waits for a sync
	// fired gets the run, stopped in its tracks, or nil when Settle gives up.
	// A breakpoint has no channel.
	fired chan *run
}

// After calls f in the background once d has passed. label stands for it in errors.
func (w *World) After(d time.Duration, label string, f func() error) error {
	if d < 0 {
		return badf("cannot wait for %v; want a duration of zero or more", d)
	}
	w.background(&step{label: label}, func() error {
		if err := w.Sleep(d); err != nil {
			return err
		}
		return f()
	})
	return nil
}

// When calls f in the background the next time that etcd on host logs a matching
// line. etcd gets no further until f has begun.
func (w *World) When(host string, pattern *regexp.Regexp, label string, f func() error) error {
	if pattern == nil {
		return badf("%s has no pattern", label)
	}
	return w.when(0, host, pattern, label, f)
}

// WhenSync is like When, for the next disk sync that etcd begins. It needs the simulator.
func (w *World) WhenSync(host, label string, f func() error) error {
	return w.when(0, host, nil, label, f)
}

// WhenWithin is like When, or like WhenSync if pattern is nil, but it gives up
// after within, and that is no failure.
func (w *World) WhenWithin(within time.Duration, host string, pattern *regexp.Regexp, label string, f func() error) error {
	if within <= 0 {
		return badf("%s would wait for %v; want a duration above zero", label, within)
	}
	return w.when(within, host, pattern, label, f)
}

// Breakpoint pauses etcd the next time that it logs a matching line.
func (w *World) Breakpoint(host string, pattern *regexp.Regexp) error {
	if pattern == nil {
		return badf("the breakpoint has no pattern")
	}
	return w.change([]string{host}, w.service, func(s *service) {
		s.triggers = append(s.triggers, &trigger{service: s, pattern: pattern})
	})
}

func (w *World) when(within time.Duration, host string, pattern *regexp.Regexp, label string, f func() error) error {
	if pattern == nil && w.engine.Kind() != engine.Sim {
		return unsupported(fmt.Errorf("waiting for a sync: %w; run with --engine sim", engine.ErrUnsupported))
	}
	s, err := w.service(host)
	if err != nil {
		return err
	}
	t := &trigger{service: s, pattern: pattern, fired: make(chan *run, 1)}
	w.mu.Lock()
	s.triggers = append(s.triggers, t)
	w.mu.Unlock()
	st := &step{label: label, trigger: t}
	if within > 0 {
		st.trigger = nil // it ends by itself
		time.AfterFunc(within, func() { w.disarm([]*trigger{t}) })
	}
	// The goroutine starts here because one that a simulated process starts belongs to it.
	w.background(st, func() error {
		select {
		case <-w.ctx.Done():
			return closed()
		case r := <-t.fired:
			if r == nil && within > 0 {
				return nil
			} else if r == nil {
				return w.neverFired(t)
			}
			time.AfterFunc(headStart, func() { w.release(r) })
			return f()
		}
	})
	return nil
}

func (w *World) neverFired(t *trigger) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if t.pattern == nil {
		return failf("it never ran: %s began no sync, and %s", t.service, t.service.state())
	}
	return failf("it never ran: %s logged nothing that matches `%s`, and %s", t.service, t.pattern, t.service.state())
}

// fire sets off the triggers that match. It runs in the process's own goroutine.
func (w *World) fire(r *run, matches func(*trigger) bool) {
	var hit []*trigger
	w.mu.Lock()
	process := r.process
	r.service.triggers = slices.DeleteFunc(r.service.triggers, func(t *trigger) bool {
		if !matches(t) {
			return false
		}
		hit = append(hit, t)
		return true
	})
	w.mu.Unlock()
	if len(hit) > 0 && process != nil {
		process.Signal(engine.Stop)
	}
	for _, t := range hit {
		if t.fired == nil {
			w.setPaused(r, true)
		}
	}
	for _, t := range hit {
		if t.fired != nil {
			t.fired <- r
		}
	}
}

// release lets a run go on that fire stopped, unless the scenario wants it paused.
func (w *World) release(r *run) {
	w.mu.Lock()
	process, paused := r.process, r.paused
	w.mu.Unlock()
	if process != nil && !paused {
		process.Signal(engine.Continue)
	}
}

func (w *World) background(st *step, f func() error) {
	st.done = make(chan struct{})
	w.steps.mu.Lock()
	w.steps.pending = append(w.steps.pending, st)
	w.steps.mu.Unlock()
	go func() {
		defer close(st.done)
		st.err = failf("it ended its goroutine") // stays if f calls runtime.Goexit, as t.Fatal does
		st.err = classify(f())
	}()
}

// Settle waits for every step of After, When and WhenSync, and fails if one failed
// or has not fired a minute after the others ended. A step must not call it.
func (w *World) Settle() error {
	for deadline := time.Now().Add(triggerPatience); ; {
		busy, waiting := w.unfinished()
		var err error
		switch {
		case busy != nil:
			err = w.await(busy.done)
			deadline = time.Now().Add(triggerPatience)
		case len(waiting) == 0 || w.steps.failed():
			err = w.steps.collect()
			w.disarm(waiting)
			return err
		case time.Now().Before(deadline):
			err = w.Sleep(5 * firstPoll)
		default:
			w.disarm(waiting)
		}
		if err != nil {
			return err
		}
	}
}

// unfinished returns a step that will end by itself, or else those that wait for their triggers.
func (w *World) unfinished() (busy *step, waiting []*trigger) {
	w.steps.mu.Lock()
	defer w.steps.mu.Unlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, st := range w.steps.pending {
		if t := st.trigger; t != nil && slices.Contains(t.service.triggers, t) {
			waiting = append(waiting, t)
		} else if !isClosed(st.done) {
			return st, nil
		}
	}
	return nil, waiting
}

func (w *World) disarm(triggers []*trigger) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range triggers {
		if at := slices.Index(t.service.triggers, t); at >= 0 {
			t.service.triggers = slices.Delete(t.service.triggers, at, at+1)
			t.fired <- nil
		}
	}
}

func (s *steps) failed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.pending, func(st *step) bool { return isClosed(st.done) && st.err != nil })
}

// collect forgets the steps, and returns the first error that is fatal, or else the first.
func (s *steps) collect() (first error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, st := range s.pending {
		if isClosed(st.done) && st.err != nil && (first == nil || fatal(st.err) && !fatal(first)) {
			first = fmt.Errorf("%s: %w", st.label, st.err)
		}
	}
	s.pending = nil
	return first
}
