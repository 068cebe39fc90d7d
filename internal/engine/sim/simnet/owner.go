package simnet

import "net/netip"

// An Owner opens sockets on a host, as one process does.
type Owner struct {
	host    *Host
	gate    func()
	sockets []socket
}

type socket interface {
	// finished and release need the network's lock.
	finished() bool
	release()
}

// NewOwner returns an owner that calls gate, which may block, before each act
// that another host could see.
func (h *Host) NewOwner(gate func()) *Owner { return &Owner{host: h, gate: gate} }

// lock passes the gate and takes the network's lock.
func (o *Owner) lock() {
	o.gate()
	o.host.net.mu.Lock()
}

func (o *Owner) unlock() { o.host.net.mu.Unlock() }

// CloseAll closes the owner's sockets, as the kernel does for a process that ends.
func (o *Owner) CloseAll() {
	o.host.net.mu.Lock()
	defer o.unlock()
	for _, s := range o.sockets {
		s.release()
	}
	o.sockets = nil
}

// Listeners returns the owner's open TCP listeners, oldest first.
func (o *Owner) Listeners() []netip.AddrPort {
	o.host.net.mu.Lock()
	defer o.unlock()
	var addrs []netip.AddrPort
	for _, s := range o.sockets {
		if l, ok := s.(*Listener); ok && !l.closed {
			addrs = append(addrs, l.binding.addr)
		}
	}
	return addrs
}
