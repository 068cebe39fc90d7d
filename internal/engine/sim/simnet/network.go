// Package simnet is an in-memory IP network with TCP and UDP. It takes its time
// from package time and its chances from the caller, and knows nothing of
// processes or of the overlay.
//
// Data needs no goroutine to travel. The sender stamps it with its time of
// arrival and sets the reader's timer.
package simnet

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// The mean time that a packet takes.
const (
	wireLatency     = 200 * time.Microsecond
	loopbackLatency = 20 * time.Microsecond
)

// Config is what a Network takes from its surroundings.
type Config struct {
	Rand *rand.Rand
	// AfterFunc sets a timer that fires even if the caller's process has died.
	AfterFunc func(time.Duration, func()) *time.Timer
	// Tap sees the payload of every packet that is delivered.
	Tap func(from, to netip.AddrPort, data []byte)
}

// A Network is safe for concurrent use.
type Network struct {
	cfg    Config
	mu     sync.Mutex
	byAddr map[netip.Addr]*Host
	links  map[[2]string][]engine.Link
}

// New makes a network without hosts.
func New(cfg Config) *Network {
	return &Network{cfg: cfg, byAddr: map[netip.Addr]*Host{}}
}

// AddHost attaches a host that is powered on.
func (n *Network) AddHost(name string, addrs []netip.Addr) (*Host, error) {
	h := &Host{net: n, name: name, bound: map[port][]*binding{}, lastPort: firstEphemeral}
	return h, h.SetAddrs(addrs)
}

// SetLinks replaces every fault.
func (n *Network) SetLinks(links []engine.Link) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.links = map[[2]string][]engine.Link{}
	for _, l := range links {
		pair := [2]string{l.From, l.To}
		n.links[pair] = append(n.links[pair], l)
	}
}

// SetAddrs gives h these addresses in place of its own.
func (h *Host) SetAddrs(addrs []netip.Addr) error {
	n := h.net
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, a := range addrs {
		if other := n.byAddr[a]; other != nil && other != h {
			return fmt.Errorf("%s already has the address %s", other.name, a)
		}
	}
	for _, a := range h.addrs {
		delete(n.byAddr, a)
	}
	for _, a := range addrs {
		n.byAddr[a] = h
	}
	h.addrs = slices.Clone(addrs)
	return nil
}

// Addrs returns h's addresses. The first of a family is the source of its connections.
func (h *Host) Addrs() []netip.Addr {
	h.net.mu.Lock()
	defer h.net.mu.Unlock()
	return slices.Clone(h.addrs)
}

// A route is the fate of one packet.
type route struct {
	to       *Host // nil if the packet is stopped
	rejected bool  // it is stopped with a reset
	delay    time.Duration
}

func (h *Host) route(to netip.AddrPort) route {
	n := h.net
	if h.down {
		return route{}
	}
	dest := h
	if !to.Addr().IsLoopback() {
		dest = n.byAddr[to.Addr()]
	}
	if dest == h {
		return route{to: h, delay: n.jitter(loopbackLatency)}
	}
	if dest == nil || dest.down {
		return route{}
	}
	delay := n.jitter(wireLatency)
	if len(n.links) == 0 {
		return route{to: dest, delay: delay}
	}
	for _, l := range n.links[[2]string{h.name, dest.name}] {
		if l.Port != 0 && l.Port != to.Port() {
			continue
		}
		if l.Loss > 0 && n.cfg.Rand.Float64() < l.Loss {
			return route{rejected: l.Reject, delay: delay}
		}
		delay = min(delay+min(l.Delay, longestDelay), longestDelay)
	}
	return route{to: dest, delay: delay}
}

// longestDelay outlasts any run, and keeps a sum of delays from overflowing.
const longestDelay = 365 * 24 * time.Hour

func (n *Network) jitter(mean time.Duration) time.Duration {
	return mean/2 + time.Duration(n.cfg.Rand.Int64N(int64(mean)))
}
