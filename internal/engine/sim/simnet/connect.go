package simnet

import (
	"context"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"
)

// Linux's defaults.
const (
	synRetries = 10
	synLinear  = 4 // retries before the wait of a second starts to double
	maxBacklog = 4096
)

// A Listener accepts TCP connections.
type Listener struct {
	owner   *Owner
	binding binding
	options options
	backlog queue[*Conn]
	waiter  waiter
	closed  bool
}

// ListenTCP binds local. The unspecified IPv6 address takes IPv4 too, unless v6only is set.
func (o *Owner) ListenTCP(local netip.AddrPort, v6only bool) (net.Listener, error) {
	o.lock()
	defer o.unlock()
	if err := o.admit("socket"); err != nil {
		return nil, err
	}
	l := &Listener{owner: o, options: defaultOptions()}
	l.binding = binding{addr: local, v6only: v6only, listener: l}
	if err := o.host.bind(&l.binding, false); err != nil {
		return nil, err
	}
	o.sockets = appendLive(o.sockets, socket(l))
	return l, nil
}

// Accept waits for a connection.
func (l *Listener) Accept() (net.Conn, error) {
	l.waiter.turn.Lock()
	defer l.waiter.turn.Unlock()
	mu := &l.owner.host.net.mu
	mu.Lock()
	defer mu.Unlock()
	for {
		switch {
		case l.closed:
			return nil, net.ErrClosed
		case l.waiter.expired(time.Now()):
			return nil, os.ErrDeadlineExceeded
		}
		if err := l.owner.admit("accept4"); err != nil {
			// etcd tries again at once. On a real host that burns CPU, and here it would stop the clock.
			l.waiter.wait(mu, time.Now().Add(10*time.Millisecond))
			return nil, err
		}
		if l.backlog.len() > 0 {
			c := l.backlog.pop()
			l.owner.sockets = appendLive(l.owner.sockets, socket(c))
			return c, nil
		}
		l.waiter.wait(mu, time.Time{})
	}
}

// Close resets the connections that were not accepted.
func (l *Listener) Close() error {
	l.owner.lock()
	defer l.owner.unlock()
	if l.closed {
		return net.ErrClosed
	}
	l.release()
	return nil
}

func (l *Listener) finished() bool { return l.closed }
func (l *Listener) isOpen() bool   { return !l.closed }

func (l *Listener) release() {
	if l.closed {
		return
	}
	l.closed = true
	l.owner.host.unbind(&l.binding, false)
	l.waiter.wake()
	for l.backlog.len() > 0 {
		c := l.backlog.pop()
		c.closed = true
		c.reset(syscall.ECONNRESET)
	}
}

// Addr returns the address that l is bound to.
func (l *Listener) Addr() net.Addr { return net.TCPAddrFromAddrPort(l.binding.addr) }

// SetDeadline bounds Accept.
func (l *Listener) SetDeadline(t time.Time) error {
	return l.owner.setDeadline(t, &l.closed, &l.waiter)
}

func (o *Owner) setDeadline(t time.Time, closed *bool, waiters ...*waiter) error {
	o.host.net.mu.Lock()
	defer o.unlock()
	if *closed {
		return net.ErrClosed
	}
	for _, w := range waiters {
		w.setDeadline(t)
	}
	return nil
}

// DialTCP connects from local, which may be the zero value, to remote.
func (o *Owner) DialTCP(ctx context.Context, local, remote netip.AddrPort) (net.Conn, error) {
	o.lock()
	defer o.unlock()
	if err := o.admit("socket"); err != nil {
		return nil, err
	}
	o.dialing++
	defer func() { o.dialing-- }()
	h := o.host
	local, remote, err := h.endpoints(local, remote)
	if err != nil {
		return nil, err
	}
	if local.Port() == 0 {
		local = netip.AddrPortFrom(local.Addr(), h.ephemeralPort(false))
	}
	for try := range synRetries + 1 {
		syn := h.route(remote)
		var ack route
		if syn.to != nil {
			ack = syn.to.route(local)
		}
		if syn.rejected || ack.to != nil {
			if err := o.sleep(ctx, syn.delay+max(ack.delay, loopbackLatency)); err != nil {
				return nil, err
			}
			var b *binding
			if !syn.rejected {
				b = syn.to.lookup(remote, false)
			}
			switch {
			case !syn.rejected && syn.to.down:
			case b == nil:
				return nil, os.NewSyscallError("connect", syscall.ECONNREFUSED)
			case b.listener.backlog.len() < maxBacklog:
				return o.establish(local, remote, b.listener, syn.delay+ack.delay), nil
			}
		}
		if err := o.awaitRetry(ctx, remote.Addr(), time.Second<<max(try-synLinear, 0)); err != nil {
			return nil, err
		}
	}
	return nil, os.NewSyscallError("connect", syscall.ETIMEDOUT)
}

// awaitRetry waits for the next connection request, unless the search for a neighbour fails first.
func (o *Owner) awaitRetry(ctx context.Context, addr netip.Addr, d time.Duration) error {
	if !o.host.lacksNeighbour(addr) {
		return o.sleep(ctx, d)
	}
	left := time.Until(o.host.searchNeighbour(addr))
	if err := o.sleep(ctx, min(d, left)); err != nil || d < left || !o.host.lacksNeighbour(addr) {
		return err
	}
	return os.NewSyscallError("connect", syscall.EHOSTUNREACH)
}

// sleep releases the network's lock meanwhile.
func (o *Owner) sleep(ctx context.Context, d time.Duration) error {
	o.unlock()
	defer o.lock()
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-timer.C:
		return nil
	}
}

func (o *Owner) establish(local, remote netip.AddrPort, l *Listener, rtt time.Duration) *Conn {
	client := &Conn{owner: o, host: o.host, local: local, remote: remote}
	server := &Conn{owner: l.owner, host: l.owner.host, local: remote, remote: local, peer: client}
	client.peer = server
	client.options, server.options = defaultOptions(), l.options
	for _, c := range []*Conn{client, server} {
		c.window, c.rtt, c.heard = maxWindow, estimate{rtt, rtt / 2}, time.Now()
		c.host.conns = appendLive(c.host.conns, c)
		c.watchIdle()
	}
	o.sockets = appendLive(o.sockets, socket(client))
	l.backlog.push(server)
	l.waiter.wake()
	return client
}
