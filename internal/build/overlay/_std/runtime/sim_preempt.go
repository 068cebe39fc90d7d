package runtime

// Computing takes no simulated time, so a goroutine that never waits would stop the clock.
// Each one therefore counts its work, in rough nanoseconds, and sleeps after each slice of it.
const (
	simCountWork = 1  // a turn of a loop that counts to an end
	simLoopWork  = 16 // a turn of any other loop
	simClockWork = 32
	simChanWork  = 64
	simYieldWork = 256 // Gosched, or a new goroutine

	// The first hundred slices cost what they would on a real host. Then each sleep is
	// a hundredth of the spin so far, so that a spinner is never much late.
	simSlice    = 1e6
	simMaxSleep = 100e6
	// Once its sleeps are at their longest, a spinner gets just enough to look around.
	simShortSlice = simSlice / 125
	// A goroutine is stopped at a turn of a loop if one comes within this many slices.
	simOverdue = 4
)

// SimWork is what a goroutine has done without letting time pass.
type SimWork struct {
	at     int64 // the instant that it belongs to
	used   int64
	polled bool  // some of it may be a wait for something to change
	spun   int64 // the time that it has slept since it last waited of its own accord
}

// simResumed is the latest sleep of a preempted goroutine. Others that waited for just
// that long are part of the same loop.
var simResumed struct{ from, to, spun int64 }

// SimMayPreempt says whether the calling goroutine, which has done that much work, may sleep where it is.
var SimMayPreempt func(work int64) bool

// SimLoop is called at each turn of a loop that may never end.
func SimLoop() { simWorked(simLoopWork, true, true) }

// SimCount is called at each turn of a loop that counts to an end. It is never taken for a spin.
func SimCount() { simWorked(simCountWork, false, true) }

// SimSpend adds to the calling goroutine's work, and never preempts it.
func SimSpend(work int64) {
	if w := simAccount(); w != nil {
		w.used += work
	}
}

// SimWorkSoFar and SimCarryOn pass a goroutine's work on to a timer's callback.
func SimWorkSoFar() SimWork { return getg().simWork }

func SimCarryOn(w SimWork) { getg().simWork = w }

func simPoll(work int64) { simWorked(work, true, false) }

// simAccount returns nil in the harness and in the runtime's own goroutines.
func simAccount() *SimWork {
	gp := getg()
	if gp.sim == nil || gp.sim.Guest == nil {
		return nil
	}
	w := &gp.simWork
	if w.at != faketime {
		spun := int64(0)
		if w.at == simResumed.from && faketime == simResumed.to {
			spun = simResumed.spun
		}
		*w = SimWork{at: faketime, spun: spun}
	}
	return w
}

func simWorked(work int64, polls, inLoop bool) {
	w := simAccount()
	if w == nil {
		return
	}
	w.used += work
	w.polled = w.polled || polls
	if w.used >= simShortSlice {
		simPreempt(w, inLoop)
	}
}

// simPreempt is reached from exitsyscall only while the world is stopped, when no process runs.
//
//go:yeswritebarrierrec
func simPreempt(w *SimWork, inLoop bool) {
	sleep, slice := min(max(w.spun/100, simSlice), simMaxSleep), int64(simSlice)
	if sleep == simMaxSleep {
		slice = simShortSlice
	}
	if w.used < slice {
		return
	}
	if shares := SimHoldsSharedLock(); shares && !inLoop || (shares || !inLoop) && w.used < simOverdue*slice {
		return
	}
	// One that starts a collection yields while it marks, when no code of a process may run.
	if mp := getg().m; mp.locks != 0 || mp.preemptoff != "" || gcphase != _GCoff || SimMayPreempt == nil {
		return
	}
	used, from, spun := w.used, w.at, w.spun+sleep
	if !w.polled {
		sleep, spun = simSlice, 0
	}
	w.used = 0
	if !SimMayPreempt(used) {
		w.used = used - slice/16
		return
	}
	timeSleep(sleep)
	*w = SimWork{at: faketime, spun: spun}
	simResumed.from, simResumed.to, simResumed.spun = from, faketime, spun
}
