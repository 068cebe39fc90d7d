package supervise

import (
	"net/netip"
	"slices"
	"sync"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/workdir"
	"github.com/etcdsim/etcdsim/reports"
)

// A Host is one machine.
type Host struct {
	Name    string
	Machine engine.Host

	sv    *Supervisor
	index int
	power sync.Mutex // taken before Supervisor.mu
	sshd  sshd       // guarded by power

	// Guarded by Supervisor.mu.
	addrs      []netip.Addr // replaced, never changed in place
	off        bool
	diskBroken bool
	diskSlow   bool
	limits     engine.Limits
	damaged    bool // the scenario has damaged one of its files
	services   []*Service
	atBoot     []*Service // the programs that start with the host
	embedder   *Service   // the program that has embedded etcd, if any
	version    string     // as the scenario names it; "" for the engine's
	release    Release    // what that stands for; zero until one is named
}

// AddHost makes a machine that is powered on. Its name and addresses must be free.
func (sv *Supervisor) AddHost(name string, addrs []netip.Addr) error {
	machine, err := sv.Engine.AddHost(name, addrs)
	if err != nil {
		return outcome.FromEngine("adding host "+name, err)
	}
	sv.Files.KeepRoot(name, machine.Settle)
	sv.mu.Lock()
	sv.hosts = append(sv.hosts, &Host{Name: name, Machine: machine, sv: sv, index: len(sv.hosts), addrs: addrs})
	sv.mu.Unlock()
	sv.Emit(reports.Event{Kind: reports.KindHost, Host: name, Addrs: AddrStrings(addrs)})
	return nil
}

// Move gives other addresses to a host on which nothing runs.
func (h *Host) Move(addrs []netip.Addr) error {
	h.power.Lock()
	defer h.power.Unlock()
	for _, r := range h.sv.LiveRuns() {
		if r.Host == h {
			return outcome.Badf("%s is running; stop it first with \"shutdown %s\"", r.Service, h.Name)
		}
	}
	if err := h.Machine.SetAddrs(addrs); err != nil {
		return outcome.FromEngine("moving "+h.Name, err)
	}
	h.sv.mu.Lock()
	h.addrs = addrs
	h.sv.mu.Unlock()
	h.sv.Emit(reports.Event{Kind: reports.KindHost, Host: h.Name, Addrs: AddrStrings(addrs)})
	return nil
}

// Addrs returns the host's addresses, of which there is at least one.
func (h *Host) Addrs() []netip.Addr {
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	return h.addrs
}

// Services returns the programs that the host keeps, oldest first.
func (h *Host) Services() []*Service {
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	return slices.Clone(h.services)
}

// File returns the name in the work directory of a path that is used from the working directory dir.
func (h *Host) File(dir, file string) string { return workdir.HostFile(h.Name, dir, file) }

// SetDisk changes the condition of the disk. A run that meets a broken one may blame it for its end.
func (h *Host) SetDisk(disk engine.Disk) error {
	if err := h.Machine.SetDisk(disk); err != nil {
		return err
	}
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	h.diskBroken, h.diskSlow = disk.Full || disk.Failing, disk.SyncTime > 0 || disk.Rate > 0
	for _, s := range h.services {
		if s.live() && h.diskBroken {
			s.latest.metDiskFault = true
		}
	}
	return nil
}

// SetLimits changes what the host's processes may use. A run that meets a limit on open files may
// blame it for its end.
func (h *Host) SetLimits(limits engine.Limits) error {
	if err := h.Machine.SetLimits(limits); err != nil {
		return err
	}
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	h.limits = limits
	for _, s := range h.services {
		if s.live() && limits.OpenFiles != 0 {
			s.latest.metFileLimit = true
		}
	}
	return nil
}

// NoteDamage hears that one of the host's files was damaged. A later run may refuse to read it.
func (h *Host) NoteDamage() {
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	h.damaged = true
}

// PerHost holds a value for each host, for a package that has something of its own to
// remember about them. It is safe for concurrent use, and each value starts as zero.
type PerHost[T any] struct {
	mu     sync.Mutex
	values []T
}

// Get returns a host's value.
func (p *PerHost[T]) Get(h *Host) (value T) {
	p.Update(h, func(held *T) { value = *held })
	return value
}

// Set replaces a host's value.
func (p *PerHost[T]) Set(h *Host, value T) { p.Update(h, func(held *T) { *held = value }) }

// Update calls change, which must not block, with a host's value.
func (p *PerHost[T]) Update(h *Host, change func(*T)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if missing := h.index + 1 - len(p.values); missing > 0 {
		p.values = append(p.values, make([]T, missing)...)
	}
	change(&p.values[h.index])
}

// AddrStrings returns the text of each address.
func AddrStrings(addrs []netip.Addr) []string {
	texts := make([]string, len(addrs))
	for i, addr := range addrs {
		texts[i] = addr.String()
	}
	return texts
}
