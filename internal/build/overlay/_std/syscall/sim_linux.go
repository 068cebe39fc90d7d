package syscall

import "runtime"

// simTrapped picks the calls that simSyscall takes. None of them has a pointer
// into the stack among its arguments, so the stack may move beneath them.
//
//go:nosplit
func simTrapped(trap uintptr) bool {
	switch trap {
	case SYS_FSYNC, SYS_FDATASYNC, SYS_FALLOCATE, SYS_MMAP, SYS_MUNMAP, SYS_MLOCK, SYS_MUNLOCK:
		return runtime.SimGuest() != nil
	}
	return false
}

func simSyscall(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, errno Errno) {
	g := simGuest()
	switch trap {
	case SYS_FALLOCATE: // etcd then truncates, and its WAL files stay sparse
		return ^uintptr(0), 0, ENOTSUP
	case SYS_MLOCK, SYS_MUNLOCK: // the machine's limit on locked memory may not decide a run
		return 0, 0, 0
	case SYS_FSYNC, SYS_FDATASYNC:
		if err := g.SyncFD(int(a1)); err != nil {
			return ^uintptr(0), 0, err.(Errno)
		}
		return 0, 0, 0
	}
	r1, r2, errno = RawSyscall6(trap, a1, a2, a3, a4, a5, a6)
	switch {
	case errno != 0:
	case trap == SYS_MMAP:
		g.Mapped(r1, a2)
	default:
		g.Mapped(a1, 0)
	}
	return r1, r2, errno
}
