package runtime

import "unsafe"

// A SimProcess is a set of goroutines that share a random stream, a wall clock
// and a fate. A goroutine inherits the process of the one that starts it. The
// runtime's own goroutines, and all code before the first SimEnter, have none.
type SimProcess struct {
	// Guest answers the process's requests to packages os, net and syscall.
	// Without one they reach the real machine.
	Guest any
	// ClockOffset points at nanoseconds that are added to the wall clock.
	ClockOffset *int64
	// OpenFiles is the limit that getrlimit reports, or zero for the usual one.
	OpenFiles uint64

	rand         uint64
	frozen, dead bool
	held         gQueue // runnable, but frozen
	views        []*simView
}

// SimCrash ends the calling goroutine's process. It gets a fatal error's text
// or, when that is empty, the value of a panic. It must not return.
var SimCrash func(fatal string, panicked any)

// SimOverflow does the same for a stack overflow, on a goroutine of its own.
var SimOverflow func()

// SimNewProcess makes a process with its own copy of the named groups of variables.
func SimNewProcess(seed uint64, groups ...string) *SimProcess {
	return &SimProcess{rand: seed, views: simNewViews(groups)}
}

// Seed starts p's random stream anew.
func (p *SimProcess) Seed(seed uint64) { p.rand = seed }

// SimCurrent returns the calling goroutine's process, or nil.
func SimCurrent() *SimProcess { return getg().sim }

// SimGuest returns the Guest of the calling goroutine's process, or nil.
//
//go:nosplit
func SimGuest() any {
	if p := getg().sim; p != nil {
		return p.Guest
	}
	return nil
}

// SimEnter moves the calling goroutine to p, and returns the process that it left.
func SimEnter(p *SimProcess) *SimProcess {
	gp := getg()
	left := gp.sim
	gp.sim = p
	if p != nil {
		if p.frozen {
			mcall(gosched_m)
		}
		p.showViews()
	}
	return left
}

// Freeze keeps p's goroutines from running.
func (p *SimProcess) Freeze() {
	p.frozen = true
	simGrantClaims()
}

// Thaw undoes Freeze.
func (p *SimProcess) Thaw() {
	if p.dead {
		return
	}
	p.frozen = false
	systemstack(func() {
		for !p.held.empty() {
			runqput(getg().m.p.ptr(), p.held.pop(), false)
		}
	})
	simGrantClaims()
}

// Kill freezes p for good, and leaves its goroutines to SimReap.
func (p *SimProcess) Kill() {
	p.frozen, p.dead, p.views = true, true, nil
	p.dropClaims()
}

//go:nosplit
func simCanCrash(gp *g) bool {
	return gp.sim != nil && gp.sim.Guest != nil && gp == gp.m.curg && gp.m.locks == 0
}

//go:nosplit
func simFatal(text string) {
	if simCanCrash(getg()) {
		SimCrash(text, nil)
	}
}

func simPanic(value any) {
	if simCanCrash(getg()) {
		SimCrash("", value)
	}
}

// simOverflow runs on the system stack when gp's stack may grow no more. It parks
// gp for ever and reports the overflow from a new goroutine of the same process.
//
//go:yeswritebarrierrec
func simOverflow(gp *g) {
	if gp.sim == nil || gp.sim.Guest == nil {
		return
	}
	reporter := newproc1(*(**funcval)(unsafe.Pointer(&SimOverflow)), gp, gp.sched.pc, false, waitReasonZero)
	runqput(getg().m.p.ptr(), reporter, false)
	casGToWaiting(gp, _Grunning, waitReasonSelectNoCases)
	dropg()
	schedule()
}

// simInherit gives a new goroutine its parent's process and work.
func simInherit(child, parent *g) {
	child.sim, child.simWork = parent.sim, parent.simWork
	if isSystemGoroutine(child, false) {
		child.sim = nil
	}
}

func simWallClock() int64 {
	if p := getg().sim; p != nil && p.ClockOffset != nil {
		return faketime + *p.ClockOffset
	}
	return faketime
}
