package sim

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// seesEverySync is true where the overlay catches every way to sync a file.
const seesEverySync = true

// obeyFileModes makes the world treat files alike under any user.
func obeyFileModes() error {
	if os.Geteuid() != 0 {
		return nil
	}
	// Or else a guest would get root's capabilities back as it starts, which also unties its life from the world's.
	if _, _, errno := syscall.AllThreadsSyscall(syscall.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1, 0); errno != 0 {
		return errno
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var none [2]unix.CapUserData
	_, _, errno := syscall.AllThreadsSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none)), 0)
	if errno != 0 {
		return errno
	}
	return nil
}

func unmap(addr, size uintptr) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_MUNMAP, addr, size, 0) // the range is known to be mapped
}

func diesWithWorld() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
