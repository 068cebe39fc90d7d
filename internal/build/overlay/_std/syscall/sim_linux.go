package syscall

import (
	"runtime"
	"unsafe"
)

// simTrapped picks the calls that simSyscall takes. None of them uses a pointer
// into the stack among its arguments, so the stack may move beneath them.
//
//go:nosplit
func simTrapped(trap uintptr) bool {
	switch trap {
	case SYS_FSYNC, SYS_FDATASYNC, SYS_FALLOCATE, SYS_MMAP, SYS_MUNMAP, SYS_MLOCK, SYS_MUNLOCK:
		return runtime.SimGuest() != nil
	}
	return simForbidden(trap)
}

// simForbidden reports whether a simulated process makes a call that could reach the machine.
// It may only read, map and lock the files that it has been given.
//
//go:nosplit
func simForbidden(trap uintptr) bool {
	switch trap {
	case SYS_READ, SYS_PREAD64, SYS_READV, SYS_LSEEK, SYS_FSTAT, SYS_GETDENTS64, SYS_FCNTL, SYS_FLOCK, SYS_FCHMOD, SYS_FADVISE64,
		SYS_MMAP, SYS_MUNMAP, SYS_MADVISE, SYS_MSYNC, SYS_MPROTECT, SYS_PRLIMIT64, SYS_FSTATFS, SYS_SETSOCKOPT, SYS_GETSOCKOPT:
		return false
	}
	return runtime.SimGuest() != nil
}

func simRefuse(trap uintptr) (r1, r2 uintptr, errno Errno) {
	if trap == SYS_IOCTL { // nothing is a terminal
		return ^uintptr(0), 0, ENOTTY
	}
	simGuest().Refused()
	if trap == SYS_SOCKET {
		return ^uintptr(0), 0, EAFNOSUPPORT
	}
	return ^uintptr(0), 0, ENOSYS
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
	case SYS_MMAP:
		a4 &^= MAP_POPULATE // most of a database's file is never read
	case SYS_MUNMAP:
	default:
		return simRefuse(trap)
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

// simAnswer gives a process the limits of its host, and ignores a change of them. It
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
		if own := runtime.SimCurrent().OpenFiles; own != 0 {
			limit = own
		}
	}
	if out := *(**Rlimit)(unsafe.Pointer(&current)); out != nil {
		out.Cur, out.Max = limit, limit
	}
	return 0, 0, 0
}
