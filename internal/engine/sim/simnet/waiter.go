package simnet

import (
	"sync"
	"time"
)

// A waiter is one direction of a socket: its deadline, and the goroutine that is
// blocked on it. That goroutine waits on a single timer, which others reset.
type waiter struct {
	turn     sync.Mutex // held for a whole operation, so that only one goroutine waits
	deadline time.Time
	timer    *time.Timer
	waiting  bool
	until    time.Time // when the timer fires; zero for never
}

func (w *waiter) expired(now time.Time) bool {
	return !w.deadline.IsZero() && !now.Before(w.deadline)
}

// wait releases mu until the time until, the deadline or a call of wakeAt,
// whichever is first. The zero time is never. It may return early.
func (w *waiter) wait(mu *sync.Mutex, until time.Time) {
	if w.timer == nil {
		w.timer = time.NewTimer(time.Hour)
		w.timer.Stop()
	}
	w.waiting, w.until = true, time.Time{}
	w.wakeAt(earlier(until, w.deadline))
	mu.Unlock()
	<-w.timer.C
	mu.Lock()
	w.waiting = false
}

func (w *waiter) wakeAt(t time.Time) {
	if w.waiting && !t.IsZero() && (w.until.IsZero() || t.Before(w.until)) {
		w.until = t
		w.timer.Reset(time.Until(t))
	}
}

func (w *waiter) wake() {
	if w.waiting {
		w.wakeAt(time.Now())
	}
}

func (w *waiter) setDeadline(t time.Time) {
	// A time without a monotonic reading is on the caller's wall clock, which may differ from others'.
	if !t.IsZero() && t == t.Round(0) { //nolint:staticcheck // == tells whether Round took a reading away
		t = time.Now().Add(time.Until(t))
	}
	w.deadline = t
	w.wakeAt(t)
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
