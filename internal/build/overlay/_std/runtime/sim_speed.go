package runtime

// simOneThread reports whether no second thread was ever made. Until one is, the
// runtime's locks need no atomic instruction.
//
//go:nosplit
func simOneThread() bool { return sched.mnext == 1 }

//go:nosplit
func simLock(l *mutex) {
	getg().m.locks += simLockWeight
	l.key = mutexLocked
}

//go:nosplit
func simUnlock(l *mutex) {
	gp := getg()
	l.key = 0
	if gp.m.locks -= simLockWeight; gp.m.locks == 0 && gp.preempt {
		gp.stackguard0 = stackPreempt
	}
}

func gcComputeStartingStackSize() {}

// simFrames takes the place of each thread's small cache, for as long as there is one thread.
var simFrames pcvalueCache
