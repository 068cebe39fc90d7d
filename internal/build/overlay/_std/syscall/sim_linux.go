package syscall

import (
	"runtime"
	"unsafe"
)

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
	case errno == ENOMEM && trap == SYS_MMAP:
		g.MapRefused(a2)
	case errno != 0:
	case trap == SYS_MMAP:
		g.Mapped(r1, a2)
	default:
		g.Mapped(a1, 0)
	}
	return r1, r2, errno
}

// simAsksMachine picks the calls that would tell a process of the machine's limits.
//
//go:nosplit
func simAsksMachine(trap uintptr) bool {
	return (trap == SYS_PRLIMIT64 || trap == SYS_FSTATFS) && runtime.SimGuest() != nil
}

// simAnswer gives every host the same limits, and ignores a change of them. It
// refuses fstatfs, as the guard on paths does statfs.
//
//go:nosplit
func simAnswer(trap, resource, current uintptr) (r1, r2 uintptr, errno Errno) {
	if trap == SYS_FSTATFS {
		return ^uintptr(0), 0, EPERM
	}
	limit := ^uint64(0)
	if resource == RLIMIT_NOFILE {
		limit = 524288 // systemd's default, to which Go raises its soft limit
	}
	if out := *(**Rlimit)(unsafe.Pointer(&current)); out != nil {
		out.Cur, out.Max = limit, limit
	}
	return 0, 0, 0
}
