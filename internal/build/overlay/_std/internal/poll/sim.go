package poll

import "syscall"

// A simulated socket has a negative descriptor, and ignores its options.

func (fd *FD) SetsockoptInt(level, name, arg int) error {
	if fd.Sysfd < 0 {
		return nil
	}
	return fd.stdSetsockoptInt(level, name, arg)
}

func (fd *FD) SetsockoptLinger(level, name int, l *syscall.Linger) error {
	if fd.Sysfd < 0 {
		return nil
	}
	return fd.stdSetsockoptLinger(level, name, l)
}
