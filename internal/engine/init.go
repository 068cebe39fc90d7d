package engine

import "net/netip"

// Init is a host's init system, as the tools of its shell see it. Every method may block.
type Init interface {
	// Unit returns the service that a name such as "etcd.service" stands for, or an error that lists them.
	Unit(name string) (Unit, error)
	// Reload reads the host's unit files again.
	Reload() error
	// AddrOf returns the first address of the host that the scenario calls name.
	AddrOf(name string) (netip.Addr, bool)
	// OfferLogin makes sure that the host at addr, if there is one and it has power, listens for ssh.
	OfferLogin(addr netip.Addr)
}

// A Unit is one service of a host.
type Unit interface {
	// Start returns at once. Await then returns as "systemctl start" would.
	Start() error
	Await() error
	Stop() error
	Signal(sig Signal) error
	// ResetFailed forgets the starts that count against its limit.
	ResetFailed()
	State() UnitState
	// Log returns what its latest run has printed.
	Log() []string
}

// A UnitState is what "systemctl is-active" prints.
type UnitState string

// The states.
const (
	Active       UnitState = "active"
	Activating   UnitState = "activating"
	Deactivating UnitState = "deactivating"
	Inactive     UnitState = "inactive"
	Failed       UnitState = "failed"
)
