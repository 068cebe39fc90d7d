package signal

import (
	"os"
	"runtime"
)

// SimGuest is a simulated process's side of this package.
type SimGuest interface {
	Notify(c chan<- os.Signal, signals []os.Signal)
	StopNotify(c chan<- os.Signal)
}

// Notify never installs a real handler: its thread would race with the world's.
func Notify(c chan<- os.Signal, sig ...os.Signal) {
	if g, ok := runtime.SimGuest().(SimGuest); ok {
		g.Notify(c, sig)
	}
}

func Stop(c chan<- os.Signal) {
	if g, ok := runtime.SimGuest().(SimGuest); ok {
		g.StopNotify(c)
	}
}
