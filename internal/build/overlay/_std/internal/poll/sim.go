package poll

import "syscall"

// A simulated socket has a negative descriptor. It ignores its options unless it has Sim.

func (fd *FD) SetsockoptInt(level, name, arg int) error {
	switch {
	case fd.Sim != nil:
		return fd.Sim.SetOption(level, name, arg)
	case fd.Sysfd < 0:
		return nil
	}
	return fd.stdSetsockoptInt(level, name, arg)
}

// SetsockoptLinger gives a simulated socket the seconds, or -1 for off.
func (fd *FD) SetsockoptLinger(level, name int, l *syscall.Linger) error {
	switch {
	case fd.Sysfd >= 0:
		return fd.stdSetsockoptLinger(level, name, l)
	case l.Onoff == 0:
		return fd.SetsockoptInt(level, name, -1)
	}
	return fd.SetsockoptInt(level, name, int(l.Linger))
}
