package net

import (
	"context"
	"io"
	"net/netip"
	"os"
	"runtime"
	"syscall"
	"time"
)

// SimGuest is a simulated process's side of this package. A listener on the
// unspecified IPv6 address takes IPv4 too, unless v6only is set.
type SimGuest interface {
	DialTCP(ctx context.Context, local, remote netip.AddrPort) (Conn, error)
	ListenTCP(local netip.AddrPort, v6only bool) (Listener, error)
	// OpenUDP returns a Conn that is a PacketConn too. remote may be the zero value.
	OpenUDP(local, remote netip.AddrPort, v6only bool) (Conn, error)
}

func init() { runtime.SimPartition("process", &DefaultResolver, &resolvConf, &hosts, &nssConfig) }

// SimInits repeat what packages learn of the network as they are initialised.
// Each simulated process runs them as it starts.
var SimInits []func()

// simSocket is a Conn or a Listener.
type simSocket interface {
	io.Closer
	SetDeadline(time.Time) error
}

func socket(ctx context.Context, net string, family, sotype, _ int, ipv6only bool, laddr, raddr sockaddr, control func(context.Context, string, string, syscall.RawConn) error) (*netFD, error) {
	g, ok := runtime.SimGuest().(SimGuest)
	if !ok || family == syscall.AF_UNIX || sotype == syscall.SOCK_RAW {
		if process, ok := g.(syscall.SimGuest); ok {
			process.Refused()
		}
		return nil, os.NewSyscallError("socket", syscall.EAFNOSUPPORT)
	}
	fd := &netFD{net: net, family: family, sotype: sotype}
	local, remote := simAddrPort(laddr, family), simAddrPort(raddr, family)
	named := laddr
	if remote.IsValid() {
		named = raddr
	}
	if err := fd.simControl(ctx, named, control); err != nil {
		return nil, err
	}
	switch {
	case sotype == syscall.SOCK_DGRAM:
		return fd.simAdopt(g.OpenUDP(local, remote, ipv6only))
	case remote.IsValid():
		c, err := g.DialTCP(ctx, local, remote)
		return fd.simAdopt(c, mapErr(err))
	}
	l, err := g.ListenTCP(local, ipv6only)
	if err != nil {
		return nil, err
	}
	fd.simAttach(l.(simSocket))
	fd.laddr = l.Addr()
	return fd, nil
}

func (fd *netFD) simAdopt(c Conn, err error) (*netFD, error) {
	if err != nil {
		return nil, err
	}
	fd.simAttach(c)
	fd.laddr, fd.raddr = c.LocalAddr(), c.RemoteAddr()
	fd.isConnected = fd.raddr != nil
	return fd, nil
}

// simAddrPort returns the zero value for no address.
func simAddrPort(a sockaddr, family int) netip.AddrPort {
	if a == nil {
		return netip.AddrPort{}
	}
	sa, _ := a.sockaddr(family)
	switch sa := sa.(type) {
	case *syscall.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(sa.Addr), uint16(sa.Port))
	case *syscall.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(sa.Addr).Unmap(), uint16(sa.Port))
	}
	return netip.AddrPort{}
}

func (fd *netFD) accept() (*netFD, error) {
	return (&netFD{net: fd.net, family: fd.family, sotype: fd.sotype}).simAdopt(fd.sim.(Listener).Accept())
}

func (fd *netFD) Close() error                       { return fd.sim.Close() }
func (fd *netFD) Read(p []byte) (int, error)         { return fd.sim.(Conn).Read(p) }
func (fd *netFD) Write(p []byte) (int, error)        { return fd.sim.(Conn).Write(p) }
func (fd *netFD) SetDeadline(t time.Time) error      { return fd.sim.SetDeadline(t) }
func (fd *netFD) SetReadDeadline(t time.Time) error  { return fd.sim.(Conn).SetReadDeadline(t) }
func (fd *netFD) SetWriteDeadline(t time.Time) error { return fd.sim.(Conn).SetWriteDeadline(t) }
func (fd *netFD) closeRead() error                   { return fd.sim.(interface{ CloseRead() error }).CloseRead() }
func (fd *netFD) closeWrite() error                  { return fd.sim.(interface{ CloseWrite() error }).CloseWrite() }

func (fd *netFD) writeBuffers(v *Buffers) (int64, error) {
	var joined []byte
	for _, b := range *v {
		joined = append(joined, b...)
	}
	n, err := fd.Write(joined)
	v.consume(int64(n))
	return int64(n), err
}

// Copies inside the kernel need a real socket.

func spliceFrom(*netFD, io.Reader) (int64, error, bool) { return 0, nil, false }
func sendFile(*netFD, io.Reader) (int64, error, bool)   { return 0, nil, false }

// Read serves gRPC, which reads a *TCPConn by calling syscall.Read from f.
func (c *rawConn) Read(f func(uintptr) bool) error {
	syscall.SimRawRead = c.fd.sim.(Conn).Read
	fd := syscall.SimSocketFD
	f(uintptr(fd))
	return nil
}

func (p *ipStackCapabilities) probe() {
	p.ipv4Enabled, p.ipv6Enabled, p.ipv4MappedIPv6Enabled = true, true, true
}
