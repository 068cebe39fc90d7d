package simnet

import (
	"bytes"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"
)

const (
	maxDatagram = 65507
	maxQueued   = 512 // datagrams that wait for a reader; more are dropped
)

// A PacketConn is a UDP socket.
type PacketConn struct {
	owner          *Owner
	binding        binding
	remote         netip.AddrPort // if connected
	inbox          queue[datagram]
	reader, writer waiter
	closed         bool
}

type datagram struct {
	from    netip.AddrPort
	data    []byte
	refused bool // an ICMP error in place of data
	at      time.Time
}

// OpenUDP binds local, and connects to remote unless that is the zero value.
func (o *Owner) OpenUDP(local, remote netip.AddrPort, v6only bool) (*PacketConn, error) {
	o.lock()
	defer o.unlock()
	if err := o.admit("socket"); err != nil {
		return nil, err
	}
	if remote.IsValid() {
		var err error
		if local, remote, err = o.host.endpoints(local, remote); err != nil {
			return nil, err
		}
	}
	c := &PacketConn{owner: o, remote: remote}
	c.binding = binding{addr: local, v6only: v6only, packets: c}
	if err := o.host.bind(&c.binding, true); err != nil {
		return nil, err
	}
	o.sockets = appendLive(o.sockets, socket(c))
	return c, nil
}

// ReadFrom reads one datagram, and drops what does not fit.
func (c *PacketConn) ReadFrom(b []byte) (int, net.Addr, error) {
	c.reader.turn.Lock()
	defer c.reader.turn.Unlock()
	mu := &c.owner.host.net.mu
	mu.Lock()
	defer mu.Unlock()
	for {
		now := time.Now()
		var next time.Time
		switch {
		case c.closed:
			return 0, nil, net.ErrClosed
		case c.reader.expired(now):
			return 0, nil, os.ErrDeadlineExceeded
		case c.inbox.len() == 0:
		case c.inbox.first().at.After(now):
			next = c.inbox.first().at
		default:
			d := c.inbox.pop()
			if d.refused {
				return 0, nil, os.NewSyscallError("read", syscall.ECONNREFUSED)
			}
			return copy(b, d.data), net.UDPAddrFromAddrPort(d.from), nil
		}
		c.reader.wait(mu, next)
	}
}

// WriteTo sends one datagram to addr, a *net.UDPAddr.
func (c *PacketConn) WriteTo(b []byte, addr net.Addr) (int, error) {
	udp, ok := addr.(*net.UDPAddr)
	if !ok {
		return 0, os.NewSyscallError("sendto", syscall.EINVAL)
	}
	return c.send(b, netip.AddrPortFrom(udp.AddrPort().Addr().Unmap(), udp.AddrPort().Port()))
}

func (c *PacketConn) send(b []byte, to netip.AddrPort) (int, error) {
	c.owner.lock()
	defer c.owner.unlock()
	now, h := time.Now(), c.owner.host
	switch {
	case c.closed:
		return 0, net.ErrClosed
	case c.writer.expired(now):
		return 0, os.ErrDeadlineExceeded
	case !to.IsValid():
		return 0, os.NewSyscallError("write", syscall.EDESTADDRREQ)
	case len(b) > maxDatagram:
		return 0, os.NewSyscallError("write", syscall.EMSGSIZE)
	}
	from, to, err := h.endpoints(c.binding.addr, to)
	if err != nil {
		return 0, err
	}
	out := h.routeData(to, len(b))
	refused := out.rejected
	if out.to != nil {
		dest := out.to.lookup(to, true)
		if dest != nil && (!dest.packets.remote.IsValid() || dest.packets.remote == from) {
			h.net.cfg.Tap(from, to, b)
			dest.packets.receive(datagram{from: from, data: bytes.Clone(b), at: now.Add(out.delay)})
		} else {
			refused = out.to.route(from).to != nil
		}
	}
	if refused && c.remote.IsValid() {
		c.receive(datagram{refused: true, at: now.Add(2 * out.delay)})
	}
	return len(b), nil
}

func (c *PacketConn) receive(d datagram) {
	if c.inbox.len() < maxQueued {
		c.inbox.push(d)
		c.reader.wakeAt(d.at)
	}
}

// Read reads one datagram.
func (c *PacketConn) Read(b []byte) (int, error) {
	n, _, err := c.ReadFrom(b)
	return n, err
}

// Write sends one datagram to the address that c is connected to.
func (c *PacketConn) Write(b []byte) (int, error) { return c.send(b, c.remote) }

// Close frees the port.
func (c *PacketConn) Close() error {
	c.owner.lock()
	defer c.owner.unlock()
	if c.closed {
		return net.ErrClosed
	}
	c.release()
	return nil
}

func (c *PacketConn) finished() bool { return c.closed }
func (c *PacketConn) isOpen() bool   { return !c.closed }

func (c *PacketConn) release() {
	if !c.closed {
		c.closed = true
		c.owner.host.unbind(&c.binding, true)
		c.reader.wake()
	}
}

// LocalAddr returns the address that c is bound to.
func (c *PacketConn) LocalAddr() net.Addr { return net.UDPAddrFromAddrPort(c.binding.addr) }

// RemoteAddr returns the address that c is connected to, or nil.
func (c *PacketConn) RemoteAddr() net.Addr {
	if !c.remote.IsValid() {
		return nil
	}
	return net.UDPAddrFromAddrPort(c.remote)
}

// SetDeadline bounds reads and writes.
func (c *PacketConn) SetDeadline(t time.Time) error {
	return c.owner.setDeadline(t, &c.closed, &c.reader, &c.writer)
}

// SetReadDeadline bounds reads.
func (c *PacketConn) SetReadDeadline(t time.Time) error {
	return c.owner.setDeadline(t, &c.closed, &c.reader)
}

// SetWriteDeadline bounds writes.
func (c *PacketConn) SetWriteDeadline(t time.Time) error {
	return c.owner.setDeadline(t, &c.closed, &c.writer)
}
