package signal

import (
	"os"
	"runtime"
)

// SimGuest is a simulated process's side of this package.
type SimGuest interface {
	Notify(c chan<- os.Signal, signals []os.Signal)
	StopNotify(c chan<- os.Signal)
	// ResetSignals undoes Notify for these signals, or for all if there is none.
	ResetSignals(signals []os.Signal)
}

// Notify never installs a real handler: its thread would race with the world's.
func Notify(c chan<- os.Signal, sig ...os.Signal) {
	if g, ok := runtime.SimGuest().(SimGuest); ok {
		g.Notify(c, sig)
	}
}

// Ignore sends the signals to a channel that never takes one.
func Ignore(sig ...os.Signal) {
	Reset(sig...)
	Notify(nil, sig...)
}

func Reset(sig ...os.Signal) {
	if g, ok := runtime.SimGuest().(SimGuest); ok {
		g.ResetSignals(sig)
	}
}

func Stop(c chan<- os.Signal) {
	if g, ok := runtime.SimGuest().(SimGuest); ok {
		g.StopNotify(c)
	}
}
