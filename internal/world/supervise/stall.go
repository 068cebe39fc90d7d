package supervise

import (
	"fmt"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// A Fate is what becomes of a process at the end of a stall.
type Fate string

// The fates.
const (
	GoesOn     Fate = ""
	Crashes    Fate = "crash"
	LosesPower Fate = "poweroff"
)

// A Stall holds the goroutine that reaches a point, while the rest of its process goes on.
type Stall struct {
	At
	Length time.Duration // zero only lets the other goroutines go first
	Repeat time.Duration // for how long after the first hit every other is stalled too
	Then   Fate
	Loss   engine.Loss   // what the disk loses, if that is a loss of power
	Down   time.Duration // if above zero, how long after its fate the service starts again
	// Fired, if set, is called at the first hit, under the rules of [Observer].
	Fired func()
}

func (s Stall) check() error {
	switch {
	case s.Length < 0 || s.Repeat < 0 || s.Down < 0:
		return outcome.Badf("a stall at %s has a negative duration; want zero or more", s.Point)
	case s.Then != GoesOn && s.Then != Crashes && s.Then != LosesPower:
		return outcome.Badf("a stall cannot end in %q; want %q or %q", s.Then, Crashes, LosesPower)
	case s.Then == GoesOn && s.Down > 0:
		return outcome.Badf("a stall that kills nothing has no time down; add a crash or a loss of power")
	case s.Loss != engine.LoseWrites && (s.Then != LosesPower || !s.Loss.IsHarsh()):
		return outcome.Badf("a stall cannot lose %q; want %q or %q, with a loss of power", s.Loss, engine.LoseStrict, engine.LoseAll)
	case s.Then != GoesOn && s.Repeat > 0:
		return outcome.Badf("a stall that kills its process cannot repeat; drop one of the two")
	}
	return nil
}

// String completes "etcd ...".
func (s Stall) String() string {
	text := "yields"
	if s.Length > 0 {
		text = fmt.Sprintf("stalls for %v", s.Length)
	}
	switch {
	case s.Then == Crashes:
		return text + " and then crashes"
	case s.Then == LosesPower:
		return text + " and then loses power"
	case s.Repeat > 0:
		return fmt.Sprintf("%s, on each hit for %v,", text, s.Repeat)
	}
	return text
}

// An Armed is a stall that was set. Until it fires it has no goroutine and no timer, so a run
// is the same with and without it.
type Armed struct {
	stall    Stall
	service  *Service
	disarm   func()
	released chan struct{} // closed by Cancel
	done     chan struct{}

	// Guarded by Supervisor.mu.
	firedAt   time.Time
	cancelled bool
}

// Arm sets a stall on the named service.
func (sv *Supervisor) Arm(name string, stall Stall) (*Armed, error) {
	if err := stall.check(); err != nil {
		return nil, err
	}
	s, err := sv.Service(name)
	if err != nil {
		return nil, err
	}
	a := &Armed{stall: stall, service: s, released: make(chan struct{}), done: make(chan struct{})}
	a.disarm, err = sv.setTrap(name, stall.At, a.spring)
	return a, err
}

func (a *Armed) spring(c catch) engine.Hold {
	stall := a.stall
	c.sv.mu.Lock()
	first := a.firedAt.IsZero()
	if first {
		a.firedAt = time.Now()
	}
	over := time.Since(a.firedAt) >= stall.Repeat
	c.sv.mu.Unlock()
	if over {
		a.disarm()
	}
	if over && !first {
		return engine.Hold{}
	}
	if first {
		c.report(stall.String())
		if stall.Fired != nil {
			stall.Fired()
		}
		go a.outlast()
	}
	hold := engine.Hold{Yield: stall.Length == 0, For: stall.Length, Release: a.released}
	if stall.Then != GoesOn {
		hold.Then = func() {
			if !IsClosed(a.released) {
				a.strike(c)
			}
		}
	}
	return hold
}

// outlast closes done when all that the stall does is over. It goes by the clock, as the
// goroutine that is held may be killed.
func (a *Armed) outlast() {
	defer close(a.done)
	select {
	case <-time.After(a.stall.Repeat + a.stall.Length + a.stall.Down + headStart):
	case <-a.released:
	}
}

// strike ends a process whose goroutine is still at the point.
func (a *Armed) strike(c catch) {
	sv, r := c.sv, c.run()
	s, restarts := a.service, a.stall.Down > 0
	sv.mu.Lock()
	switch {
	case r != nil:
		s, restarts = r.Service, restarts && !r.stopping
		r.killed = true
	case a.stall.Then == Crashes:
		restarts = false // nothing restarts a command
	}
	sv.mu.Unlock()
	if a.stall.Then == Crashes {
		c.Signal(engine.Kill)
	} else {
		c.Signal(engine.Stop)
	}
	go func() {
		var err error
		if a.stall.Then == LosesPower {
			err = sv.PowerOffLosing(a.stall.Loss, c.host.Name)
		}
		if err == nil && restarts {
			err = s.startAfter(a.stall.Down)
		}
		if err != nil && sv.ctx.Err() == nil {
			sv.Abort(err)
		}
	}()
}

// startAfter does nothing if the scenario starts or stops the service meanwhile.
func (s *Service) startAfter(d time.Duration) error {
	requests := func() int {
		s.sv.mu.Lock()
		defer s.sv.mu.Unlock()
		return s.requests
	}
	before := requests()
	if err := s.sv.Sleep(d); err != nil || requests() != before {
		return err
	}
	return s.sv.Start(s.Host.Name + "/" + s.Program)
}

// Done is closed when the stall has fired and is over, or was cancelled.
func (a *Armed) Done() <-chan struct{} { return a.done }

// Pending reports whether the stall has not fired, and was not cancelled.
func (a *Armed) Pending() bool {
	a.service.sv.mu.Lock()
	defer a.service.sv.mu.Unlock()
	return a.firedAt.IsZero() && !a.cancelled
}

// Cancel disarms the stall, and lets the goroutines go on that it holds.
func (a *Armed) Cancel() {
	a.service.sv.mu.Lock()
	defer a.service.sv.mu.Unlock()
	if a.cancelled {
		return
	}
	a.cancelled = true
	a.disarm()
	close(a.released)
	if a.firedAt.IsZero() {
		close(a.done)
	}
}

// Missed says that the stall never fired, and what the service is doing.
func (a *Armed) Missed() string {
	a.service.sv.mu.Lock()
	defer a.service.sv.mu.Unlock()
	return fmt.Sprintf("%s %s, and %s", a.service, a.stall.missed(), a.service.describe())
}
