package supervise

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// headStart is how long a process stays stopped after it reaches a cue, so that
// whoever kills or pauses it does so at that very place.
const headStart = time.Millisecond

// A Cue is a moment in a process that something can wait for: a [Line], a [Sync] or [At] a point.
type Cue interface {
	// missed completes "etcd on n1 ...", for a cue that never came.
	missed() string
}

// A Line is the cue for a line of the log that matches.
type Line struct{ Pattern *regexp.Regexp }

// Sync is the cue for the start of a disk sync.
type Sync struct{}

func (l Line) missed() string { return fmt.Sprintf("logged nothing that matches `%s`", l.Pattern) }
func (Sync) missed() string   { return "began no sync" }

// A Wait is for the next time that a service reaches a cue, in this run or a later one.
type Wait struct {
	service    *Service
	cue        Cue
	breakpoint bool        // it pauses the process, and nobody listens
	reached    chan func() // gets what lets the stopped process go on, or nil after Cancel
	disarm     func()      // nil unless the cue is a point
}

// WaitFor sets a cue on the named service.
func (sv *Supervisor) WaitFor(name string, cue Cue) (*Wait, error) {
	if cue == (Sync{}) && !sv.Engine.Kind().Can(engine.SyncCues) {
		return nil, outcome.Unsupported(fmt.Errorf("waiting for a sync: %w; run with --engine sim", engine.ErrUnsupported))
	}
	w := &Wait{cue: cue, reached: make(chan func(), 1)}
	if at, ok := cue.(At); ok {
		if err := sv.waitAt(name, at, w); err != nil {
			return nil, err
		}
	}
	return w, sv.addWait(name, w)
}

// Breakpoint pauses the named service the next time that it reaches a cue.
func (sv *Supervisor) Breakpoint(name string, cue Cue) error {
	return sv.addWait(name, &Wait{cue: cue, breakpoint: true})
}

func (sv *Supervisor) addWait(name string, w *Wait) error {
	return sv.EachService([]string{name}, func(s *Service) error {
		if r := s.Live(); r != nil {
			if err := r.checkCue(w.cue); err != nil {
				return err
			}
		}
		sv.mu.Lock()
		defer sv.mu.Unlock()
		w.service, s.waits = s, append(s.waits, w)
		return nil
	})
}

// Unseen returns an error if the log level may have hidden the line of a cue that never came.
func (w *Wait) Unseen() error {
	if _, isLine := w.cue.(Line); isLine && w.service.logGap() != "" {
		return outcome.Badf("there is no telling whether the cue came: %s\n%s", w.Missed(), w.service.logGap())
	}
	return nil
}

// Reached waits for the cue, and reports false if the wait was cancelled. The process
// goes on an instant later, unless the caller has paused or killed it by then.
func (w *Wait) Reached() (bool, error) {
	select {
	case <-w.service.sv.ctx.Done():
		return false, ErrClosed()
	case release := <-w.reached:
		if release != nil {
			time.AfterFunc(headStart, release)
		}
		return release != nil, nil
	}
}

// Pending reports whether the cue has not come, and the wait was not cancelled.
func (w *Wait) Pending() bool {
	w.service.sv.mu.Lock()
	defer w.service.sv.mu.Unlock()
	return slices.Contains(w.service.waits, w)
}

// Cancel ends a wait that is pending.
func (w *Wait) Cancel() {
	if w.take() {
		w.reached <- nil
	}
}

// take reports whether the wait was pending, which it then is no more.
func (w *Wait) take() bool {
	s := w.service
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	at := slices.Index(s.waits, w)
	if at < 0 {
		return false
	}
	s.waits = slices.Delete(s.waits, at, at+1)
	if w.disarm != nil {
		w.disarm()
	}
	return true
}

// Missed says that the cue never came, and what the service is doing.
func (w *Wait) Missed() string {
	w.service.sv.mu.Lock()
	defer w.service.sv.mu.Unlock()
	return fmt.Sprintf("%s %s, and %s", w.service, w.cue.missed(), w.service.describe())
}

// reach ends the waits whose cues match. It runs in the process's own goroutine.
func (r *Run) reach(matches func(Cue) bool) {
	var ended []*Wait
	r.sv.mu.Lock()
	process := r.process
	r.Service.waits = slices.DeleteFunc(r.Service.waits, func(w *Wait) bool {
		if !matches(w.cue) {
			return false
		}
		ended = append(ended, w)
		return true
	})
	r.sv.mu.Unlock()
	if len(ended) > 0 && process != nil {
		process.Signal(engine.Stop)
	}
	for _, w := range ended {
		if w.breakpoint {
			r.setPaused(true)
		}
	}
	for _, w := range ended {
		if !w.breakpoint {
			w.reached <- r.release
		}
	}
}

// release lets a run go on that reach stopped, unless the scenario wants it paused.
func (r *Run) release() {
	r.sv.mu.Lock()
	process, paused := r.process, r.paused
	r.sv.mu.Unlock()
	if process != nil && !paused {
		process.Signal(engine.Continue)
	}
}
