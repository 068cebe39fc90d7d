package simnet

import "time"

// An alarm is a timer of the kernel's: it goes off whatever became of the socket's process.
type alarm struct{ timer *time.Timer }

// set replaces what the alarm was set for. f runs with the network's lock.
func (a *alarm) set(n *Network, at time.Time, f func()) {
	a.stop()
	var timer *time.Timer
	timer = n.cfg.AfterFunc(time.Until(at), func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if a.timer == timer { // or else it was stopped while this waited for the lock
			a.timer = nil
			f()
		}
	})
	a.timer = timer
}

func (a *alarm) stop() {
	if a.timer != nil {
		a.timer.Stop()
		a.timer = nil
	}
}
