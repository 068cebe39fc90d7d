package realengine

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// A listener has a socket in each of the network stacks that its host gets, one for every boot.
type listener struct {
	host     *host
	addr     netip.AddrPort
	accepted chan engine.Conn
	closed   chan struct{}
	socket   net.Listener // nil while the power is off; guarded by engine.mu
}

func (h *host) Listen(addr netip.AddrPort) (engine.Listener, error) {
	h.engine.mu.Lock()
	defer h.engine.mu.Unlock()
	l := &listener{host: h, addr: addr, accepted: make(chan engine.Conn), closed: make(chan struct{})}
	if h.port != nil {
		if err := l.bind(); err != nil {
			return nil, err
		}
	}
	h.listeners = append(h.listeners, l)
	return l, nil
}

func (l *listener) bind() error {
	network := "tcp"
	if l.addr.Addr().Is4() {
		network = "tcp4"
	}
	return l.host.port.space.do(func() error {
		socket, err := net.ListenTCP(network, net.TCPAddrFromAddrPort(l.addr))
		if err == nil {
			l.socket = socket
			go l.serve(socket)
		}
		return err
	})
}

func (l *listener) unbind() {
	if l.socket != nil {
		_ = l.socket.Close() // nothing is lost if that fails
		l.socket = nil
	}
}

func (l *listener) serve(socket *net.TCPListener) {
	for {
		conn, err := socket.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of descriptors, for now
			time.Sleep(50 * time.Millisecond)
			continue
		}
		select {
		case l.accepted <- conn:
		case <-l.closed:
			_ = conn.Close()
		}
	}
}

func (l *listener) Accept() (engine.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	h := l.host
	h.engine.mu.Lock()
	defer h.engine.mu.Unlock()
	at := slices.Index(h.listeners, l)
	if at < 0 {
		return net.ErrClosed
	}
	h.listeners = slices.Delete(h.listeners, at, at+1)
	close(l.closed)
	l.unbind()
	return nil
}

func (h *host) Connect(ctx context.Context, addr netip.AddrPort) (engine.Conn, error) {
	space, err := h.spaceFor(netip.IPv6Loopback())
	if err != nil {
		return nil, err
	}
	conn, err := space.dial(ctx, addr)
	if err != nil {
		return nil, err
	}
	return conn.(*net.TCPConn), nil
}

func (n namespace) dial(ctx context.Context, addr netip.AddrPort) (conn net.Conn, err error) {
	// With one literal address, the dialer opens its socket on this thread.
	err = n.do(func() (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", addr.String())
		return err
	})
	return conn, err
}
