package runtime

import "unsafe"

var simSched struct {
	rand    uint64 // decides the order of the run queue
	outside uint64 // the stream of goroutines without a process
	steps   uint64
	idle    gQueue // waiting in SimWaitIdle
}

// SimSeed seeds the scheduler's choices.
func SimSeed(seed uint64) { simSched.rand, simSched.steps = seed, 0 }

// SimSteps counts how often a goroutine of a process was given the thread.
func SimSteps() uint64 { return simSched.steps }

// SimWaitIdle returns when no other goroutine can run. The clock has not moved.
func SimWaitIdle() {
	gopark(func(gp *g, _ unsafe.Pointer) bool {
		simSched.idle.pushBack(gp)
		return true
	}, nil, waitReasonSleep, traceBlockSleep, 1)
}

// simIdle runs when the run queues are empty. It wakes a goroutine that waits for
// that, or else moves the clock to the next timer.
func simIdle(pp *p) bool {
	if gp := simSched.idle.pop(); gp != nil {
		casgstatus(gp, _Gwaiting, _Grunnable)
		runqput(pp, gp, false)
		return true
	}
	if next := pp.timers.wakeTime(); next != 0 && gcphase == _GCoff && !simAlone {
		faketime = max(faketime, next)
		return true
	}
	return false
}

// simAdmit reports whether gp may run. If not, its process keeps it.
func simAdmit(gp *g) bool {
	p := gp.sim
	if p == nil {
		return true
	}
	if p.frozen {
		p.held.pushBack(gp)
		return false
	}
	simSched.steps++
	p.showViews()
	return true
}

// simRunsNext decides whether a goroutine that was just woken jumps the queue.
func simRunsNext(gp *g) bool { return gp.sim != nil && simNext(&simSched.rand)&1 == 0 }

// SimRand draws from the stream of the calling goroutine's process.
//
//go:nosplit
//go:linkname SimRand
func SimRand() uint64 {
	if p := getg().sim; p != nil {
		return simNext(&p.rand)
	}
	return simNext(&simSched.outside)
}

// simHashRand seeds maps and other hash tables, and orders their iteration. Those of the harness
// draw nothing, so that a run does not depend on how the harness came to its steps.
//
//go:nosplit
func simHashRand() uint64 {
	if p := getg().sim; p != nil && p.Guest == nil {
		return 1
	}
	return SimRand()
}

// simNext is SplitMix64.
//
//go:nosplit
func simNext(state *uint64) uint64 {
	*state += 0x9e3779b97f4a7c15
	z := *state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (s *scavengerState) wake() { s.sysmonWake.Store(0) }

func printArgs(funcInfo, unsafe.Pointer, uintptr) { print("...") }

func NumCPU() int { return 1 }
