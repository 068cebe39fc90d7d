package simnet

import (
	"net/netip"
	"slices"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

const (
	interfaceMTU = 1500
	// turnLength is about how long one connection may hold a narrow link while others wait.
	turnLength = 5 * time.Millisecond
	// neighbourPatience is how long Linux asks for a neighbour before it gives up.
	neighbourPatience = 3 * time.Second
)

// A path is all that is wrong with the way from one host to another.
type path struct {
	links []engine.Link
	rate  int64     // the least of the links', or zero
	busy  time.Time // until when it carries what it was given
}

// headers returns the size of those of IP and TCP, with timestamps.
func headers(to netip.Addr) int {
	if to.Is4() {
		return 52
	}
	return 72
}

// carry queues size bytes of payload, and returns how long it takes until the last has left.
func (p *path) carry(to netip.Addr, size int) time.Duration {
	if p.rate == 0 {
		return 0
	}
	payload := interfaceMTU - headers(to)
	size += max((size+payload-1)/payload, 1) * headers(to)
	now := time.Now()
	if p.busy.Before(now) {
		p.busy = now
	}
	p.busy = p.busy.Add(time.Duration(int64(size) * int64(time.Second) / p.rate))
	return p.busy.Sub(now)
}

// A pacer gives a narrow link one piece of a stream at a time, so that connections share it
// fairly, and so that little is left in it when it is healed.
type pacer struct {
	turnAt    time.Time // when the latest piece has left
	turnAlarm alarm
}

// way returns the path to the peer, or nil if nothing is wrong with it.
func (c *Conn) way() *path { return c.host.net.paths[[2]string{c.host.name, c.peer.host.name}] }

// takeTurn returns the piece of f that may be sent now. If that is nil, it flushes again later.
func (c *Conn) takeTurn(f *flight) *flight {
	p := c.way()
	if p == nil || p.rate == 0 {
		return f
	}
	if c.turnAt.After(time.Now()) {
		c.turnAlarm.set(c.host.net, c.turnAt, c.flush)
		return nil
	}
	payload := interfaceMTU - headers(c.remote.Addr())
	size := max(int(p.rate/int64(time.Second/turnLength))/payload, 1) * payload
	if len(f.data) <= size {
		return f
	}
	at := 0
	for flights := c.outbox.all(); &flights[at] != f; {
		at++
	}
	rest := flight{segment: segment{data: f.data[size:]}}
	f.data = slices.Clip(f.data[:size])
	c.outbox.insert(at+1, rest)
	return &c.outbox.all()[at]
}

// lacksNeighbour reports whether h would be told that nobody answers for addr.
func (h *Host) lacksNeighbour(addr netip.Addr) bool {
	if !h.net.noRoute[h.name] || h.down || h.owns(addr) {
		return false
	}
	dest := h.net.byAddr[addr]
	return dest == nil || dest.down
}

// searchNeighbour returns when the search for addr fails. As in Linux, all that wait for it fail together.
func (h *Host) searchNeighbour(addr netip.Addr) time.Time {
	if now := time.Now(); !h.searches[addr].After(now) {
		h.searches[addr] = now.Add(neighbourPatience)
	}
	return h.searches[addr]
}

// silenceError is why a connection ends whose peer has stopped answering.
func (c *Conn) silenceError() syscall.Errno {
	if c.host.lacksNeighbour(c.remote.Addr()) {
		return syscall.EHOSTUNREACH
	}
	return syscall.ETIMEDOUT
}
