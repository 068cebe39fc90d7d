package sim

import (
	"context"
	"net"
	"net/netip"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/simnet"
)

// A listener is the harness's. No loss of power closes it, as it belongs to no process.
type listener struct{ net.Listener }

func (h *host) Listen(addr netip.AddrPort) (engine.Listener, error) {
	l, err := h.probes.ListenTCP(addr, false)
	return listener{l}, err
}

func (l listener) Accept() (engine.Conn, error) { return keptAlive(l.Listener.Accept()) }

func (h *host) Connect(ctx context.Context, addr netip.AddrPort) (engine.Conn, error) {
	return keptAlive(h.probes.DialTCP(ctx, netip.AddrPort{}, addr))
}

func keptAlive(c net.Conn, err error) (engine.Conn, error) {
	if err != nil {
		return nil, err
	}
	conn := c.(*simnet.Conn)
	conn.KeepAliveAsGo()
	return conn, nil
}
