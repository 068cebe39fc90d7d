package simnet

import (
	"net/netip"
	"os"
	"syscall"
)

// An Owner opens sockets on a host, as one process does.
type Owner struct {
	host    *Host
	gate    func()
	sockets []socket
	dialing int // sockets that are not connected yet

	// Allowance, if set, returns how many sockets it may have open, and whether there is a bound.
	Allowance func() (most int, bounded bool)
}

type socket interface {
	// These need the network's lock.
	isOpen() bool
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

// Open counts the sockets that hold a descriptor.
func (o *Owner) Open() int {
	o.host.net.mu.Lock()
	defer o.unlock()
	return o.open()
}

func (o *Owner) open() int {
	n := o.dialing
	for _, s := range o.sockets {
		if s.isOpen() {
			n++
		}
	}
	return n
}

// admit returns the error of a system call that would make one socket too many.
func (o *Owner) admit(call string) error {
	if o.Allowance != nil {
		if most, bounded := o.Allowance(); bounded && o.open() >= most {
			return os.NewSyscallError(call, syscall.EMFILE)
		}
	}
	return nil
}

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
