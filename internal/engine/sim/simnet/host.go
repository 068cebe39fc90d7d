package simnet

import (
	"net/netip"
	"os"
	"slices"
	"syscall"
	"time"
)

// Linux's range of ephemeral ports.
const (
	firstEphemeral = 32768
	lastEphemeral  = 60999
)

// A Host is one machine's network stack.
type Host struct {
	net      *Network
	name     string
	addrs    []netip.Addr
	down     bool
	bound    map[port][]*binding
	lastPort uint16
	conns    []*Conn                  // may still hold some that are finished
	searches map[netip.Addr]time.Time // when the latest search for each neighbour fails
}

type port struct {
	udp    bool
	number uint16
}

// A binding is a listener's or a UDP socket's claim on a port.
type binding struct {
	addr     netip.AddrPort
	v6only   bool
	listener *Listener
	packets  *PacketConn
}

func (b *binding) takes(addr netip.Addr) bool {
	own := b.addr.Addr()
	if !own.IsUnspecified() {
		return own == addr
	}
	return own.Is4() == addr.Is4() || own.Is6() && !b.v6only
}

func (h *Host) owns(addr netip.Addr) bool {
	return addr.IsLoopback() || slices.Contains(h.addrs, addr)
}

// bind completes b's address and claims it.
func (h *Host) bind(b *binding, udp bool) error {
	addr := b.addr.Addr()
	if !addr.IsUnspecified() && !h.owns(addr) {
		return os.NewSyscallError("bind", syscall.EADDRNOTAVAIL)
	}
	if b.addr.Port() == 0 {
		b.addr = netip.AddrPortFrom(addr, h.ephemeralPort(udp))
	}
	key := port{udp, b.addr.Port()}
	for _, other := range h.bound[key] {
		if other.takes(addr) || b.takes(other.addr.Addr()) {
			return os.NewSyscallError("bind", syscall.EADDRINUSE)
		}
	}
	h.bound[key] = append(h.bound[key], b)
	return nil
}

func (h *Host) unbind(b *binding, udp bool) {
	key := port{udp, b.addr.Port()}
	if h.bound[key] = slices.DeleteFunc(h.bound[key], func(x *binding) bool { return x == b }); len(h.bound[key]) == 0 {
		delete(h.bound, key)
	}
}

func (h *Host) lookup(addr netip.AddrPort, udp bool) *binding {
	for _, b := range h.bound[port{udp, addr.Port()}] {
		if b.takes(addr.Addr()) {
			return b
		}
	}
	return nil
}

func (h *Host) ephemeralPort(udp bool) uint16 {
	for range lastEphemeral - firstEphemeral {
		if h.lastPort++; h.lastPort > lastEphemeral {
			h.lastPort = firstEphemeral
		}
		if len(h.bound[port{udp, h.lastPort}]) == 0 {
			break
		}
	}
	return h.lastPort
}

// endpoints returns the two addresses of a packet from local, which may be
// unspecified, to remote.
func (h *Host) endpoints(local, remote netip.AddrPort) (from, to netip.AddrPort, err error) {
	loopback := netip.IPv6Loopback()
	if remote.Addr().Is4() {
		loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	source, dest := local.Addr(), remote.Addr()
	if dest.IsUnspecified() {
		dest = loopback
	}
	switch {
	case source.IsValid() && !source.IsUnspecified():
		if !h.owns(source) {
			return from, to, os.NewSyscallError("bind", syscall.EADDRNOTAVAIL)
		}
	case dest.IsLoopback():
		source = loopback
	case h.owns(dest):
		source = dest
	default:
		i := slices.IndexFunc(h.addrs, func(a netip.Addr) bool { return a.Is4() == dest.Is4() })
		if i < 0 {
			return from, to, os.NewSyscallError("connect", syscall.ENETUNREACH)
		}
		source = h.addrs[i]
	}
	return netip.AddrPortFrom(source, local.Port()), netip.AddrPortFrom(dest, remote.Port()), nil
}

// PowerOff makes h silent and forgets its connections without a packet. Their
// other ends find out when they next send, or through keep-alive.
func (h *Host) PowerOff() {
	n := h.net
	n.mu.Lock()
	defer n.mu.Unlock()
	h.down = true
	for _, c := range h.conns {
		c.abort(time.Now(), syscall.ECONNABORTED)
	}
	h.conns = nil
}

// PowerOn undoes PowerOff.
func (h *Host) PowerOn() {
	h.net.mu.Lock()
	defer h.net.mu.Unlock()
	h.down = false
}

// Reset resets both ends of every connection between h and other.
func (h *Host) Reset(other *Host) {
	h.net.mu.Lock()
	defer h.net.mu.Unlock()
	for _, c := range h.conns {
		if c.peer.host == other {
			c.abort(time.Now(), syscall.ECONNRESET)
			c.peer.abort(time.Now(), syscall.ECONNRESET)
		}
	}
}

// appendLive appends x, and drops finished elements rather than let the slice grow.
func appendLive[T interface{ finished() bool }](list []T, x T) []T {
	if len(list) == cap(list) {
		list = slices.DeleteFunc(list, T.finished)
		list = slices.Grow(list, len(list)+1)
	}
	return append(list, x)
}
