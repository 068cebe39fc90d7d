package command

import (
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Signal returns the signal with a name or number, such as TERM, SIGTERM or 15.
func (c *Call) Signal(name string) syscall.Signal {
	if n, err := strconv.ParseUint(name, 10, 6); err == nil {
		return syscall.Signal(n)
	}
	sig := unix.SignalNum("SIG" + strings.TrimPrefix(strings.ToUpper(name), "SIG"))
	if sig == 0 {
		c.Lacks("the signal %s", name)
	}
	return sig
}
