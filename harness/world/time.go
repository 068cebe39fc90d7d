package world

import (
	"fmt"
	"time"
)

// Checks come quickly at first, when most conditions are about to hold, and then
// seldom enough to cost little.
const (
	firstPoll = 20 * time.Millisecond
	lastPoll  = 500 * time.Millisecond
)

// Sleep lets time pass.
func (w *World) Sleep(d time.Duration) error { return w.sleepUnless(d, nil) }

func (w *World) sleepUnless(d time.Duration, wake <-chan struct{}) error {
	if d < 0 {
		return badf("cannot wait for %v; want a duration of zero or more", d)
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-wake:
	case <-w.ctx.Done():
		return closed()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.broken
}

func (w *World) await(done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-w.ctx.Done():
		return closed()
	}
}

func closed() error { return harnessf("the world is closed") }

// Eventually calls check until it returns nil. It begins no call once within has
// passed, and gives up at once on [ErrBadScenario] and [ErrHarness].
func (w *World) Eventually(within time.Duration, check func() error) error {
	deadline := time.Now().Add(within)
	for pause := firstPoll; ; pause = min(pause*3/2, lastPoll) {
		err := classify(check())
		if err == nil || fatal(err) {
			return err
		}
		left := time.Until(deadline)
		if left <= 0 {
			return fmt.Errorf("still failing after %v: %w", within, err)
		}
		if err := w.Sleep(min(pause, left)); err != nil {
			return err
		}
	}
}

// Always calls check now, at the end of d, at least twice a second between, and
// whenever a member or a service exits or is paused. It returns the first error.
func (w *World) Always(d time.Duration, check func() error) error {
	began := time.Now()
	pause := min(max(d/50, firstPoll), lastPoll)
	for {
		held, halted := time.Since(began), w.nextHalt()
		if err := classify(check()); fatal(err) {
			return err
		} else if err != nil {
			return fmt.Errorf("failed after %v of %v: %w", held.Round(time.Millisecond), d, err)
		}
		if held >= d {
			return nil
		}
		if err := w.sleepUnless(max(0, min(pause, d-time.Since(began))), halted); err != nil {
			return err
		}
	}
}

// nextHalt returns a channel that closes when a service next exits or is paused.
func (w *World) nextHalt() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.halted == nil {
		w.halted = make(chan struct{})
	}
	return w.halted
}

// noteHalt needs w.mu held.
func (w *World) noteHalt() {
	if w.halted != nil {
		close(w.halted)
		w.halted = nil
	}
}
