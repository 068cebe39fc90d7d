package runtime

// A lock in a package variable is shared by all processes, though on real hosts each would
// have its own. Its state is kept here and not in the variable, so that a process that is
// killed gives up its locks, and one that is frozen is passed over.

// A simClaim is a goroutine's hold on a shared lock, or its wait for one.
type simClaim struct {
	addr    uintptr
	read    bool
	goid    uint64
	process *SimProcess
	waiter  *g // nil once it holds the lock
}

// simClaims is in the order of arrival.
var simClaims []simClaim

// SimIsShared reports whether addr lies in a package variable.
func SimIsShared(addr uintptr) bool {
	return addr >= firstmoduledata.noptrdata && addr < firstmoduledata.enoptrbss
}

// SimHoldsSharedLock reports whether the calling goroutine holds one.
func SimHoldsSharedLock() bool {
	for _, c := range simClaims {
		if c.goid == getg().goid {
			return true
		}
	}
	return false
}

// SimLockShared takes a shared lock. Unless it may wait, it reports false if the lock is taken.
func SimLockShared(addr uintptr, read, wait bool) bool {
	gp := getg()
	claim := simClaim{addr: addr, read: read, goid: gp.goid, process: gp.sim}
	if !simMayHold(claim, len(simClaims)) {
		if !wait {
			return false
		}
		claim.waiter = gp
	}
	simClaims = append(simClaims, claim)
	if claim.waiter != nil {
		gopark(nil, nil, waitReasonSyncMutexLock, traceBlockSync, 1)
	}
	return true
}

// SimUnlockShared ends the caller's hold or, as Go allows, another goroutine's.
func SimUnlockShared(addr uintptr, read bool) {
	found := -1
	for i, c := range simClaims {
		if c.addr == addr && c.read == read && c.waiter == nil && (found < 0 || c.goid == getg().goid) {
			found = i
		}
	}
	if found < 0 {
		fatal("sync: unlock of unlocked mutex")
	}
	simDropClaim(found)
	simGrantClaims()
}

func simDropClaim(i int) {
	last := len(simClaims) - 1
	copy(simClaims[i:], simClaims[i+1:])
	simClaims[last] = simClaim{}
	simClaims = simClaims[:last]
}

func (c simClaim) frozen() bool { return c.process != nil && c.process.frozen }

// simMayHold reports whether nothing stands before a claim at that place in the queue.
// A frozen reader does not, as it has left nothing half changed.
func simMayHold(claim simClaim, place int) bool {
	for i, c := range simClaims {
		if c.addr != claim.addr || i == place || c.read && claim.read {
			continue
		}
		if c.waiter == nil && !(c.read && c.frozen()) || c.waiter != nil && i < place && !c.frozen() {
			return false
		}
	}
	return true
}

func simGrantClaims() {
	for i, c := range simClaims {
		if c.waiter != nil && !c.frozen() && simMayHold(c, i) {
			simClaims[i].waiter = nil
			goready(c.waiter, 1)
		}
	}
}

func (p *SimProcess) dropClaims() {
	for i := len(simClaims) - 1; i >= 0; i-- {
		if simClaims[i].process == p {
			simDropClaim(i)
		}
	}
	simGrantClaims()
}
