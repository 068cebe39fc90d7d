package simnet

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// options are the socket options that have an effect, in the units of setsockopt.
// A connection starts with those of the listener that it came through.
type options struct {
	keepAlive    int // on unless zero
	keepIdle     int // seconds of silence before the first probe
	keepInterval int // seconds between probes
	keepCount    int // probes that may go unanswered
	userTimeout  int // milliseconds; zero for none
	linger       int // seconds; zero makes Close reset the connection
}

// defaultOptions returns Linux's.
func defaultOptions() options {
	return options{keepIdle: 7200, keepInterval: 75, keepCount: 9, linger: -1}
}

// find returns an option and its range, or nil for one that has no effect.
func (o *options) find(level, name int) (value *int, least, most int) {
	const lowest, highest = -1 << 31, 1<<31 - 1
	switch [2]int{level, name} {
	case [2]int{unix.SOL_SOCKET, unix.SO_KEEPALIVE}:
		return &o.keepAlive, lowest, highest
	case [2]int{unix.SOL_SOCKET, unix.SO_LINGER}:
		return &o.linger, lowest, highest
	case [2]int{unix.IPPROTO_TCP, tcpKeepIdle}:
		return &o.keepIdle, 1, 32767
	case [2]int{unix.IPPROTO_TCP, unix.TCP_KEEPINTVL}:
		return &o.keepInterval, 1, 32767
	case [2]int{unix.IPPROTO_TCP, unix.TCP_KEEPCNT}:
		return &o.keepCount, 1, 127
	case [2]int{unix.IPPROTO_TCP, tcpUserTimeout}:
		return &o.userTimeout, 0, highest
	}
	return nil, 0, 0
}

func (o *options) set(level, name, value int) error {
	option, least, most := o.find(level, name)
	if option == nil {
		return nil
	}
	if value < least || value > most {
		return syscall.EINVAL
	}
	*option = value
	return nil
}

func (o *options) get(level, name int) int {
	if option, _, _ := o.find(level, name); option != nil {
		return *option
	}
	return 0
}

// userDeadline returns when TCP_USER_TIMEOUT ends a wait that began at since, or the zero time.
func (o *options) userDeadline(since time.Time) time.Time {
	if o.userTimeout == 0 || since.IsZero() {
		return time.Time{}
	}
	return since.Add(time.Duration(o.userTimeout) * time.Millisecond)
}

// SetOption is setsockopt. It ignores an option that it does not know.
func (c *Conn) SetOption(level, name, value int) error {
	c.host.net.mu.Lock()
	defer c.host.net.mu.Unlock()
	before := c.options
	err := c.options.set(level, name, value)
	if c.options.keepAlive != before.keepAlive || c.options.keepIdle != before.keepIdle {
		c.watchIdle()
	}
	return err
}

// Option is getsockopt. An option that it does not know is zero.
func (c *Conn) Option(level, name int) int {
	c.host.net.mu.Lock()
	defer c.host.net.mu.Unlock()
	return c.options.get(level, name)
}

// SetOption sets an option of the connections that arrive from now on.
func (l *Listener) SetOption(level, name, value int) error {
	l.owner.host.net.mu.Lock()
	defer l.owner.unlock()
	return l.options.set(level, name, value)
}

// Option is getsockopt.
func (l *Listener) Option(level, name int) int {
	l.owner.host.net.mu.Lock()
	defer l.owner.unlock()
	return l.options.get(level, name)
}

// SetLinger sets SO_LINGER.
func (c *Conn) SetLinger(seconds int) error {
	return c.SetOption(unix.SOL_SOCKET, unix.SO_LINGER, seconds)
}

// KeepAliveAsGo turns on keep-alive with the defaults of package net.
func (c *Conn) KeepAliveAsGo() {
	c.host.net.mu.Lock()
	defer c.host.net.mu.Unlock()
	c.options.keepAlive, c.options.keepIdle, c.options.keepInterval = 1, 15, 15
	c.watchIdle()
}
