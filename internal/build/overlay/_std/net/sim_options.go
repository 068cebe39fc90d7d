package net

import (
	"context"
	"runtime"
	"syscall"
)

// simEarlyOptions keeps what a Control function sets before the socket exists.
type simEarlyOptions []simOption

type simOption struct{ level, name, value int }

func (early *simEarlyOptions) SetOption(level, name, value int) error {
	*early = append(*early, simOption{level, name, value})
	return nil
}

func (early *simEarlyOptions) Option(level, name int) (value int) {
	for _, o := range *early {
		if o.level == level && o.name == name {
			value = o.value
		}
	}
	return value
}

// simControl calls the Control function of a Dialer or a ListenConfig.
func (fd *netFD) simControl(ctx context.Context, addr sockaddr, control func(context.Context, string, string, syscall.RawConn) error) error {
	if control == nil {
		return nil
	}
	fd.pfd.Sim = new(simEarlyOptions)
	return control(ctx, fd.ctrlNetwork(), addr.String(), newRawConn(fd))
}

// simAttach makes s the socket of fd, and gives it the options that were set early.
func (fd *netFD) simAttach(s simSocket) {
	early, _ := fd.pfd.Sim.(*simEarlyOptions)
	fd.sim, fd.pfd.Sysfd = s, -1
	fd.pfd.Sim, _ = s.(syscall.SimOptions)
	if early != nil {
		for _, o := range *early {
			fd.pfd.SetsockoptInt(o.level, o.name, o.value)
		}
	}
}

// Control does not call f where the overlay cannot see the system calls that f makes.
func (c *rawConn) Control(f func(uintptr)) error {
	if runtime.GOOS == "linux" && c.fd.pfd.Sim != nil {
		syscall.SimLend(c.fd.pfd.Sim, f)
	}
	return nil
}
