// Package pods stands for the parts of Kubernetes that decide whether an etcd cluster forms: the
// controller of StatefulSets, the kubelet, and Services with their names in DNS.
//
// Each name of a pod is a host, on a node of its own. The pods that bear the name follow each other on
// that host, and the container that runs etcd is its member. A Service with an address is a host too.
//
// The package knows nothing of clusters, chaos or oracles.
package pods

import (
	"net/netip"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/language/kube"
	"github.com/etcdsim/etcdsim/internal/world/infra"
	"github.com/etcdsim/etcdsim/internal/world/provision"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// Kubernetes is one cluster of it. It is safe for concurrent use.
type Kubernetes struct {
	sv        *supervise.Supervisor
	infra     *infra.Infra
	provision *provision.Provisioner

	// outside orders the changes to hosts, records and forwarders. It is taken before the locks of other parts.
	outside   sync.Mutex
	records   []record
	lastPod   netip.Addr
	lastProxy netip.Addr

	// mu guards the rest, and the state of sets, slots and pods. No other lock is taken under it.
	mu       sync.Mutex
	changed  chan struct{} // closed and replaced with each change
	domain   string
	images   map[string]Image
	stores   []*kube.Store // replaced, never changed in place
	services []*service
	sets     []*set
	slots    []*slot
}

// New returns a Kubernetes without objects, which does nothing.
func New(sv *supervise.Supervisor, in *infra.Infra, p *provision.Provisioner) *Kubernetes {
	return &Kubernetes{
		sv: sv, infra: in, provision: p, changed: make(chan struct{}), images: map[string]Image{},
		lastPod: netip.AddrFrom4([4]byte{10, 244, 0, 10}), lastProxy: netip.AddrFrom4([4]byte{10, 96, 0, 10}),
	}
}

// locked reads or changes state that nobody waits for.
func (k *Kubernetes) locked(f func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	f()
}

// note changes the state, and wakes all who wait. It does not block.
func (k *Kubernetes) note(change func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change()
	close(k.changed)
	k.changed = make(chan struct{})
}

// update is note for what the controllers and DNS follow.
func (k *Kubernetes) update(change func()) {
	k.note(func() {
		change()
		k.reconcile()
	})
	if err := k.publish(); err != nil {
		k.sv.Abort(err)
	}
}

const forever time.Duration = -1

// await waits for a condition, which it tests under k.mu. It is false if the time is up first, or the world closes.
func (k *Kubernetes) await(limit time.Duration, holds func() bool) bool {
	var timeout <-chan time.Time
	if limit != forever {
		timer := time.NewTimer(limit)
		defer timer.Stop()
		timeout = timer.C
	}
	for k.sv.Context().Err() == nil {
		k.mu.Lock()
		ok, changed := holds(), k.changed
		k.mu.Unlock()
		if ok {
			return true
		}
		select {
		case <-changed:
		case <-timeout:
			return false
		case <-k.sv.Context().Done():
		}
	}
	return false
}

// nextAddr returns a free address after last, which it moves on. It needs k.outside held.
func (k *Kubernetes) nextAddr(last *netip.Addr) netip.Addr {
	for {
		if *last = last.Next(); k.infra.IsFree(*last) {
			return *last
		}
	}
}
