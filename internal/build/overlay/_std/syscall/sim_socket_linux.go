package syscall

import (
	"runtime"
	"unsafe"
)

// simSockopt takes value as a pointer, as it may point into a stack that moves.
// size is that of setsockopt. An option that is no int is ignored, and cannot be read.
func simSockopt(trap, fd, level, name uintptr, value unsafe.Pointer, size uintptr) (r1, r2 uintptr, errno Errno) {
	i := fd - simFirstLent
	switch {
	case i >= uintptr(len(simLent)) || simLent[i] == nil:
		return ^uintptr(0), 0, EBADF
	case value == nil:
	case trap == SYS_GETSOCKOPT:
		*(*int32)(value) = int32(simLent[i].Option(int(level), int(name)))
	case size == 4:
		if simLent[i].SetOption(int(level), int(name), int(*(*int32)(value))) != nil {
			return ^uintptr(0), 0, EINVAL
		}
	}
	return 0, 0, 0
}

func NetlinkRIB(request, family int) ([]byte, error) {
	if g, ok := runtime.SimGuest().(SimRouter); ok {
		return g.NetlinkRIB(request, family)
	}
	return nil, EAFNOSUPPORT
}
