package supervise

import (
	"fmt"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// Checks come quickly at first, when most conditions are about to hold, and then
// seldom enough to cost little.
const (
	firstPoll = 20 * time.Millisecond
	lastPoll  = 500 * time.Millisecond
)

// Sleep lets time pass.
func (sv *Supervisor) Sleep(d time.Duration) error { return sv.sleepUnless(d, nil) }

func (sv *Supervisor) sleepUnless(d time.Duration, wake <-chan struct{}) error {
	if d < 0 {
		return outcome.Badf("cannot wait for %v; want a duration of zero or more", d)
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-wake:
	case <-sv.aborting:
	case <-sv.ctx.Done():
		return ErrClosed()
	}
	sv.mu.Lock()
	defer sv.mu.Unlock()
	return sv.aborted
}

// OnAbort calls f in a goroutine if the run is aborted before stop is called.
func (sv *Supervisor) OnAbort(f func()) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		select {
		case <-sv.aborting:
			f()
		case <-stopped:
		}
	}()
	return func() { close(stopped) }
}

// Await waits until done is closed, or the world is.
func (sv *Supervisor) Await(done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-sv.ctx.Done():
		return ErrClosed()
	}
}

// ErrClosed returns the error of a wait that outlives the world.
func ErrClosed() error { return outcome.Harnessf("the world is closed") }

// Eventually calls check until it returns nil. It begins no call once within has
// passed, and gives up at once on an error that is no mere failure.
func (sv *Supervisor) Eventually(within time.Duration, check func() error) error {
	deadline := time.Now().Add(within)
	for pause := firstPoll; ; pause = min(pause*3/2, lastPoll) {
		err := outcome.Classify(check())
		if err == nil || outcome.Fatal(err) {
			return err
		}
		left := time.Until(deadline)
		if left <= 0 {
			// The last attempt may have taken long.
			took := within + (-left).Truncate(time.Second)
			return outcome.Frame(fmt.Sprintf("still failing after %v: ", took), err, "")
		}
		if err := sv.Sleep(min(pause, left)); err != nil {
			return err
		}
	}
}

// Always calls check now, at the end of d, at least twice a second between, and
// whenever a member or a service exits or is paused. It returns the first error.
func (sv *Supervisor) Always(d time.Duration, check func() error) error {
	began := time.Now()
	pause := min(max(d/50, firstPoll), lastPoll)
	for {
		held, halted := time.Since(began), sv.nextHalt()
		switch err := outcome.Classify(check()); {
		case outcome.Fatal(err):
			return err
		case err != nil:
			return outcome.Frame(fmt.Sprintf("failed after %v of %v: ", held.Round(time.Millisecond), d), err, "")
		}
		if held >= d {
			return nil
		}
		if err := sv.sleepUnless(max(0, min(pause, d-time.Since(began))), halted); err != nil {
			return err
		}
	}
}

// nextHalt returns a channel that closes when a service next exits or is paused.
func (sv *Supervisor) nextHalt() <-chan struct{} {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	if sv.halted == nil {
		sv.halted = make(chan struct{})
	}
	return sv.halted
}

// noteHalt needs sv.mu held.
func (sv *Supervisor) noteHalt() {
	if sv.halted != nil {
		close(sv.halted)
		sv.halted = nil
	}
}
