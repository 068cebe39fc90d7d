package syscall

import "runtime"

// SimGuest is a simulated process's side of this package.
type SimGuest interface {
	Getenv(key string) (string, bool)
	Setenv(key, value string)
	Unsetenv(key string)
	Clearenv()
	Environ() []string
	Getpid() int
	Kill(pid int, sig Signal) error
	// Exec returns only if it fails.
	Exec(name string, argv, env []string) error
	// Refused hears that the calling goroutine's system call is about to fail, as no host can serve it.
	Refused()
	SyncFD(fd int) error
	// Mapped records a memory mapping, or its end when size is zero.
	Mapped(addr, size uintptr)
	// MapRefused hears that the machine had no room for a mapping.
	MapRefused(size uintptr)
}

func simGuest() SimGuest {
	g, _ := runtime.SimGuest().(SimGuest)
	return g
}

// BytePtrFromString prepares the path of every system call. A simulated process
// gets here only by a route that package os does not confine, so it is refused.
func BytePtrFromString(s string) (*byte, error) {
	if g := simGuest(); g != nil {
		g.Refused()
		return nil, EPERM
	}
	return stdBytePtrFromString(s)
}

func Getenv(key string) (value string, found bool) {
	if g := simGuest(); g != nil {
		return g.Getenv(key)
	}
	return stdGetenv(key)
}

func Setenv(key, value string) error {
	if g := simGuest(); g != nil {
		g.Setenv(key, value)
		return nil
	}
	return stdSetenv(key, value)
}

func Unsetenv(key string) error {
	if g := simGuest(); g != nil {
		g.Unsetenv(key)
		return nil
	}
	return stdUnsetenv(key)
}

func Clearenv() {
	if g := simGuest(); g != nil {
		g.Clearenv()
		return
	}
	stdClearenv()
}

func Environ() []string {
	if g := simGuest(); g != nil {
		return g.Environ()
	}
	return stdEnviron()
}

func Getpid() int {
	if g := simGuest(); g != nil {
		return g.Getpid()
	}
	return stdGetpid()
}

func Kill(pid int, sig Signal) error {
	if g := simGuest(); g != nil {
		return g.Kill(pid, sig)
	}
	return stdKill(pid, sig)
}

func Exec(name string, argv, env []string) error {
	if g := simGuest(); g != nil {
		return g.Exec(name, argv, env)
	}
	return EPERM
}

// SimSocketFD is the descriptor that a raw read of a simulated socket is given.
// Read passes it to SimRawRead, which package net sets just before.
const SimSocketFD = -2

var SimRawRead func([]byte) (int, error)

func Read(fd int, p []byte) (int, error) {
	if fd == SimSocketFD {
		return SimRawRead(p)
	}
	return stdRead(fd, p)
}
