package world

import (
	"net/netip"

	"github.com/etcdsim/etcdsim/internal/world/provision"
)

// ClusterOptions choose how the members of a new cluster find and trust each other.
type ClusterOptions struct {
	TLS    bool                  // mutual TLS on both ports
	Names  bool                  // URLs hold names in place of addresses
	SRV    bool                  // discovery by SRV records; implies Names
	Domain string                // example.test if empty
	Addrs  map[string]netip.Addr // by host; the others take the free addresses from 10.0.0.11 on
}

// Cluster makes hosts with a working configuration for one new cluster, and their
// DNS records. It starts nothing. A bare host that exists keeps its address.
func (w *World) Cluster(opts ClusterOptions, hosts ...string) error {
	return w.provision.Cluster(provision.ClusterOptions(opts), hosts...)
}

// AddHost makes a bare machine that is powered on, with no flags and no records.
func (w *World) AddHost(name string, addrs ...netip.Addr) error {
	return w.infra.AddHost(name, addrs...)
}

// Readdress moves a host on which nothing runs. Its flags and records stay as they were.
func (w *World) Readdress(name string, addr netip.Addr) error { return w.infra.Readdress(name, addr) }

// Hosts returns the names of all hosts, oldest first.
func (w *World) Hosts() []string { return w.hosts.HostNames() }

// Addr returns a host's first address.
func (w *World) Addr(name string) (netip.Addr, error) {
	h, err := w.hosts.Host(name)
	if err != nil {
		return netip.Addr{}, err
	}
	return h.Addrs()[0], nil
}
