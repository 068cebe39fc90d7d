package engine

import "net"

// A Conn is a TCP connection that the harness holds on a host. It has Go's default keep-alive.
type Conn interface {
	net.Conn
	CloseWrite() error
	// SetLinger with zero makes Close reset the connection.
	SetLinger(seconds int) error
}

// A Listener takes connections for the harness on a host. It lasts until it is closed: while the
// host is off it is silent, and after a boot it is back before any program.
type Listener interface {
	Accept() (Conn, error)
	Close() error
}
