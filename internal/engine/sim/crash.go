package sim

import (
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
)

// crash ends the calling process as the Go runtime would end a real one.
func crash(fatal string, panicked any) { die(lockstep.CrashOf(fatal, panicked)) }

func overflow() { die(lockstep.Overflow) }

func die(c lockstep.Crash) {
	p := sched.Current().Guest.(guest).p
	p.printError(string(c))
	p.quit(engine.Exit{Code: 2, Panic: c.FirstLine()})
}
