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
	cfg     Config
	mu      sync.Mutex
	byAddr  map[netip.Addr]*Host
	paths   map[[2]string]*path
	noRoute map[string]bool
}

// New makes a network without hosts.
func New(cfg Config) *Network {
	return &Network{cfg: cfg, byAddr: map[netip.Addr]*Host{}}
}

// AddHost attaches a host that is powered on.
func (n *Network) AddHost(name string, addrs []netip.Addr) (*Host, error) {
	h := &Host{net: n, name: name, bound: map[port][]*binding{}, lastPort: firstEphemeral, searches: map[netip.Addr]time.Time{}}
	return h, h.SetAddrs(addrs)
}

// SetLinks replaces every fault.
func (n *Network) SetLinks(links []engine.Link) {
	n.mu.Lock()
	defer n.mu.Unlock()
	before := n.paths
	n.paths, n.noRoute = map[[2]string]*path{}, map[string]bool{}
	for _, l := range links {
		if l.NoRoute {
			n.noRoute[l.From] = true
			continue
		}
		pair := [2]string{l.From, l.To}
		p := n.paths[pair]
		if p == nil {
			p = &path{}
			if old := before[pair]; old != nil {
				p.busy = old.busy
			}
			n.paths[pair] = p
		}
		p.links = append(p.links, l)
		if l.Rate != 0 && (p.rate == 0 || l.Rate < p.rate) {
			p.rate = l.Rate
		}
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
	queued   time.Duration // the part of delay that it takes to get through a narrow link
}

// route is for a packet without data, which takes no share of a narrow link.
func (h *Host) route(to netip.AddrPort) route { return h.routeData(to, 0) }

// routeData is for the packets that hold size bytes, which share one fate.
func (h *Host) routeData(to netip.AddrPort, size int) route {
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
	p := n.paths[[2]string{h.name, dest.name}]
	if p == nil {
		return route{to: dest, delay: delay}
	}
	for _, l := range p.links {
		if l.MTU != 0 && size+headers(to.Addr()) > l.MTU {
			return route{}
		}
		if l.Port != 0 && l.Port != to.Port() {
			continue
		}
		if l.Loss > 0 && n.cfg.Rand.Float64() < l.Loss {
			return route{rejected: l.Reject, delay: delay}
		}
		delay = min(delay+min(l.Delay, longestDelay), longestDelay)
	}
	var queued time.Duration
	if size > 0 {
		queued = p.carry(to.Addr(), size)
	}
	return route{to: dest, delay: delay + queued, queued: queued}
}

// longestDelay outlasts any run, and keeps a sum of delays from overflowing.
const longestDelay = 365 * 24 * time.Hour

func (n *Network) jitter(mean time.Duration) time.Duration {
	return mean/2 + time.Duration(n.cfg.Rand.Int64N(int64(mean)))
}
