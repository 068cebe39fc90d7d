package supervise

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// Hosts returns all hosts, oldest first.
func (sv *Supervisor) Hosts() []*Host {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	return slices.Clone(sv.hosts)
}

// HostNames returns the names of all hosts, oldest first.
func (sv *Supervisor) HostNames() []string {
	hosts := sv.Hosts()
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

// HostAt returns the name of the host that has addr, or "".
func (sv *Supervisor) HostAt(addr netip.Addr) string {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	for _, h := range sv.hosts {
		if slices.Contains(h.addrs, addr.Unmap()) {
			return h.Name
		}
	}
	return ""
}

// Host returns the host of that name.
func (sv *Supervisor) Host(name string) (*Host, error) {
	for _, h := range sv.Hosts() {
		if h.Name == name {
			return h, nil
		}
	}
	if names := sv.HostNames(); len(names) > 0 {
		return nil, outcome.Badf("there is no host %q; the hosts are %s", name, strings.Join(names, ", "))
	}
	return nil, outcome.Badf("there is no host %q; make one with \"cluster\" or \"host\"", name)
}

// HostsNamed returns the host of each name.
func (sv *Supervisor) HostsNamed(names []string) ([]*Host, error) { return findAll(names, sv.Host) }

// Service returns what a name stands for: a program, or the host's member.
func (sv *Supervisor) Service(name string) (*Service, error) {
	s, err := sv.namedService(name)
	if err != nil || strings.Contains(name, "/") {
		return s, err
	}
	return s.Host.Member(), nil
}

// namedService is Service for settings, which are etcd's own unless a program is named.
func (sv *Supervisor) namedService(name string) (*Service, error) {
	hostName, program, named := strings.Cut(name, "/")
	h, err := sv.Host(hostName)
	switch {
	case err != nil:
		return nil, err
	case !named:
		program = engine.Etcd
	case program != engine.Etcd && !sv.IsUsers(program) && !slices.Contains(engine.Proxies(), program):
		return nil, outcome.Badf("there is no program %q; name it in Params.Programs, or register it with harness.Main", program)
	}
	return h.service(program), nil
}

// Member returns the host's etcd, or the program that embeds one.
func (h *Host) Member() *Service {
	etcd := h.service(engine.Etcd)
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	return cmp.Or(h.embedder, etcd)
}

// service returns the host's service for a program, which it makes on first use.
func (h *Host) service(program string) *Service {
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	if at := slices.IndexFunc(h.services, func(s *Service) bool { return s.Program == program }); at >= 0 {
		return h.services[at]
	}
	s := &Service{Host: h, Program: program, sv: h.sv, restart: RestartNo, restartDelay: defaultRestartDelay}
	h.services = append(h.services, s)
	return s
}

// EachHost calls f for each host in turn, but for none if a name is unknown.
func (sv *Supervisor) EachHost(names []string, f func(*Host) error) error {
	return each(names, sv.Host, f)
}

// EachService calls f for each service in turn, but for none if a name is unknown.
func (sv *Supervisor) EachService(names []string, f func(*Service) error) error {
	return each(names, sv.Service, f)
}

func each[T any](names []string, find func(string) (T, error), f func(T) error) error {
	if len(names) == 0 {
		return outcome.Badf("no host is named")
	}
	items, err := findAll(names, find)
	if err != nil {
		return err
	}
	for _, item := range items {
		if err := f(item); err != nil {
			return err
		}
	}
	return nil
}

func findAll[T any](names []string, find func(string) (T, error)) ([]T, error) {
	items := make([]T, len(names))
	for i, name := range names {
		var err error
		if items[i], err = find(name); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// ValidName reports whether name is safe as a directory, and as part of a DNS name.
func ValidName(name string) bool {
	for i, c := range name {
		alnum := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
		if !alnum && (i == 0 || !strings.ContainsRune("-_.", c)) {
			return false
		}
	}
	return name != "" && len(name) <= 63 && !strings.Contains(name+".", "..")
}
