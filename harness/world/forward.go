package world

import (
	"net/netip"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/infra"
)

// An Endpoint is a port of a host, or of an address.
type Endpoint struct {
	Host string // a host's name, or for a target also an IP address
	Port uint16
}

// ForwardOptions say how a forwarder treats connections.
type ForwardOptions struct {
	Bind netip.Addr // the address that it listens on; all of the host's if zero
	// First sends each connection to the first target that takes it, and not to the targets in turn.
	First bool
	// Idle makes it forget a connection that has carried no data for this long. It tells
	// neither end, and answers the next that sends with a reset.
	Idle time.Duration
	// Silent makes it swallow what is sent on a forgotten connection.
	Silent bool
}

// Forward makes a host stand for NAT, a published port or a load balancer. It takes TCP
// connections at from, and connects onward from its own address, so the targets see that as the
// source. It lasts across the host's reboots. A second call for the same host, address and port
// replaces the options and the targets for new connections.
func (w *World) Forward(opts ForwardOptions, from Endpoint, targets ...Endpoint) error {
	to := make([]infra.Endpoint, len(targets))
	for i, target := range targets {
		to[i] = infra.Endpoint(target)
	}
	return w.infra.Forward(infra.ForwardOptions(opts), infra.Endpoint(from), to)
}
