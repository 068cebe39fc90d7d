package probe

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

type listener struct {
	addr netip.AddrPort
	tls  bool
}

// findListener matches the configured URLs with the sockets that are open.
func findListener(cfg etcdconf.Config, p etcdconf.Port, open []netip.AddrPort) (listener, bool) {
	for _, u := range cfg.ListenURLs(p) {
		want, err := netip.ParseAddr(u.Hostname())
		anyAddr := err != nil || want.IsUnspecified() // a name resolves to whatever was bound
		for _, socket := range open {
			addr := socket.Addr().Unmap()
			if strconv.Itoa(int(socket.Port())) != u.Port() || !anyAddr && addr != want.Unmap() {
				continue
			}
			if addr.IsUnspecified() {
				addr = netip.AddrFrom4([4]byte{127, 0, 0, 1}) // Go listens on both families
			}
			return listener{netip.AddrPortFrom(addr, socket.Port()), u.Scheme == "https"}, true
		}
	}
	return listener{}, false
}

func (p *Probe) listener(port etcdconf.Port) (listener, error) {
	if l, ok := findListener(p.target.Config(), port, p.target.Listeners()); ok {
		return l, nil
	}
	if len(p.target.Config().ListenURLs(port)) == 0 {
		return listener{}, fmt.Errorf("%w; add an http or https URL to --%s", errNoTCP, port.ListenFlag())
	}
	return listener{}, fmt.Errorf("it has no TCP listener for %ss", port)
}

// dial shakes hands itself, so that gRPC asks nothing of a server's TLS that an old one lacks.
func (p *Probe) dial(ctx context.Context, l listener, protocols ...string) (net.Conn, error) {
	conn, err := p.target.Dial(ctx, l.addr)
	if err != nil || !l.tls {
		return conn, err
	}
	secured := tls.Client(conn, &tls.Config{
		InsecureSkipVerify:   true,
		NextProtos:           protocols,
		CurvePreferences:     []tls.CurveID{tls.X25519, tls.CurveP256}, // post-quantum keys only cost time here
		GetClientCertificate: p.certificate,
	})
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secured, nil
}

// connection replaces one that has failed, rather than wait out gRPC's back-off.
func (p *Probe) connection() (*grpc.ClientConn, error) {
	l, err := p.listener(etcdconf.Client)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	old := p.conn
	if old != nil && old.GetState() != connectivity.TransientFailure {
		p.mu.Unlock()
		return old, nil
	}
	//nolint:staticcheck // the gRPC of etcd 3.5 has no NewClient
	conn, err := grpc.Dial("passthrough:///"+l.addr.String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return p.dial(ctx, l, "h2") }),
		grpc.WithReadBufferSize(4<<10), grpc.WithWriteBufferSize(4<<10))
	p.conn = conn
	p.mu.Unlock()
	if old != nil {
		_ = old.Close()
	}
	return conn, err
}

// HangUp closes the connections, for which an etcd that stops would wait. A later request opens new ones.
func (p *Probe) HangUp() {
	p.mu.Lock()
	conn, peer := p.conn, p.peer
	p.conn, p.peer = nil, nil
	p.mu.Unlock()
	if conn != nil {
		_ = conn.Close()
	}
	if peer != nil {
		peer.CloseIdleConnections()
	}
}

func (p *Probe) peerTransport() (*http.Transport, error) {
	l, err := p.listener(etcdconf.Peer)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.peer == nil {
		p.peer = &http.Transport{DisableCompression: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
			// The transport's context outlives the request, and has no deadline.
			ctx, cancel := context.WithTimeout(p.ctx, LocalLimit)
			defer cancel()
			return p.dial(ctx, l)
		}}
	}
	return p.peer, nil
}
