// Package infra is what a world's programs run on: machines with their addresses, the
// network between them, the DNS server, and the faults that are in force on any of those.
// It knows nothing of etcd.
package infra

import (
	"net/netip"
	"sync"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// An Infra is safe for concurrent use.
type Infra struct {
	sv   *supervise.Supervisor
	dns  *fakedns.Server
	seed uint64

	// mu orders the changes to hosts, links and faults. It is held across calls to
	// the engine, and taken before the supervisor's locks.
	mu        sync.Mutex
	dnsAddr   netip.Addr
	dnsUp     bool
	active    []faults.Fault                    // those of the network and DNS
	resources supervise.PerHost[[]faults.Fault] // those of disks, limits and processors
	caches    []cache

	forwarders []*forwarder
}

// New returns a network without hosts.
func New(sv *supervise.Supervisor, seed uint64) *Infra {
	in := &Infra{sv: sv, seed: seed, dnsAddr: netip.AddrFrom4([4]byte{10, 0, 0, 2})}
	in.dns = fakedns.New(fakedns.Options{ClientName: sv.HostAt, OnQuery: in.noteQuery, Seed: seed})
	return in
}

// Close stops the forwarders and the DNS server.
func (in *Infra) Close() error {
	in.mu.Lock()
	forwarders := in.forwarders
	in.mu.Unlock()
	for _, f := range forwarders {
		f.close()
	}
	return in.dns.Close()
}
