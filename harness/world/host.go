package world

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

type host struct {
	name    string
	machine engine.Host

	// power orders the starts of processes and the changes of power. It is held
	// across calls to the engine, and taken before World.mu.
	power sync.Mutex

	// Guarded by World.topology.
	disk       engine.Disk
	diskFaults []faults.Fault

	// Guarded by World.mu.
	addrs      []netip.Addr // replaced, never changed in place
	off        bool
	diskBroken bool
	services   []*service
	atBoot     []*service // the programs that start with the host
	embedder   *service   // the program that has embedded etcd, if any
	version    string
	domain     string // under which its records were published; "" if they never were
	issuer     string // the authority of its certificate
	memberID   uint64 // the last that it was known by
	lastTable  string // the last that an event reported
}

// AddHost makes a bare machine that is powered on, with no flags and no records.
func (w *World) AddHost(name string, addrs ...netip.Addr) error {
	if !validName(name) {
		return badf("%q cannot name a host; use up to 63 letters, digits, '-', '_' and '.', starting with a letter or digit", name)
	}
	if len(addrs) == 0 {
		return badf("host %s needs an address, such as 10.0.0.11", name)
	}
	w.topology.Lock()
	defer w.topology.Unlock()
	for _, other := range w.Hosts() {
		if strings.EqualFold(other, name) {
			return badf("there is already a host %s", other)
		}
	}
	addrs, err := w.freeAddrs(name, addrs)
	if err != nil {
		return err
	}
	if err := w.listenDNS(); err != nil {
		return err
	}
	if err := w.install(name); err != nil {
		return err
	}
	machine, err := w.engine.AddHost(name, addrs)
	if err != nil {
		return engineError("adding host "+name, err)
	}
	w.mu.Lock()
	w.hosts = append(w.hosts, &host{name: name, machine: machine, addrs: addrs})
	w.mu.Unlock()
	w.emit(reports.Event{Kind: reports.KindHost, Host: name, Addrs: addrStrings(addrs)})
	if len(w.active) > 0 {
		return w.setLinks(w.active) // an isolated host is cut from this one too
	}
	return nil
}

// install writes the files of a new machine, but none that is there already.
func (w *World) install(name string) error {
	if mode, err := w.Stat(name); err == nil && !mode.IsDir() {
		return badf("host %s needs a directory of that name, but the scenario has a file %[1]s; rename one of them", name)
	}
	id := sha256.Sum256([]byte(name))
	for _, file := range [][2]string{
		{"/etc/resolv.conf", "nameserver " + w.dnsAddr.String() + "\n"},
		{"/etc/hosts", "127.0.0.1 localhost\n::1 localhost\n"},
		{"/etc/hostname", name + "\n"},
		{"/etc/machine-id", fmt.Sprintf("%x\n", id[:16])},
	} {
		if !w.has(name + file[0]) {
			if err := w.generate(name+file[0], []byte(file[1])); err != nil {
				return err
			}
		}
	}
	return w.Mkdir(name + "/tmp")
}

// Readdress moves a host on which nothing runs. Its flags and records stay as they were.
func (w *World) Readdress(name string, addr netip.Addr) error {
	h, err := w.host(name)
	if err != nil {
		return err
	}
	w.topology.Lock()
	defer w.topology.Unlock()
	h.power.Lock()
	defer h.power.Unlock()
	for _, r := range w.liveRuns() {
		if r.service.host == h {
			return badf("%s is running; stop it first with \"shutdown %s\"", r.service, name)
		}
	}
	addrs, err := w.freeAddrs(name, []netip.Addr{addr})
	if err != nil {
		return err
	}
	if err := h.machine.SetAddrs(addrs); err != nil {
		return engineError("moving "+name, err)
	}
	w.mu.Lock()
	h.addrs = addrs
	w.mu.Unlock()
	w.emit(reports.Event{Kind: reports.KindHost, Host: name, Addrs: addrStrings(addrs)})
	if len(w.active) > 0 {
		return w.setLinks(w.active)
	}
	return nil
}

// freeAddrs returns addrs in normal form if the host name may have them.
func (w *World) freeAddrs(name string, addrs []netip.Addr) ([]netip.Addr, error) {
	var free []netip.Addr
	for _, addr := range addrs {
		addr = addr.Unmap()
		switch owner := w.hostAt(addr); {
		case !routable(addr):
			return nil, badf("%v cannot be the address of a host; use one such as 10.0.0.11 or fd00::11", addr)
		case addr == w.dnsAddr:
			return nil, badf("%v is the address of the DNS server; move that with \"dns server ADDR\" before the first host", addr)
		case owner != "" && owner != name:
			return nil, badf("%v is already the address of %s", addr, owner)
		case !slices.Contains(free, addr):
			free = append(free, addr)
		}
	}
	return free, nil
}

func routable(addr netip.Addr) bool { return addr.IsGlobalUnicast() && addr.Zone() == "" }

// Hosts returns the names of all hosts, oldest first.
func (w *World) Hosts() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	names := make([]string, len(w.hosts))
	for i, h := range w.hosts {
		names[i] = h.name
	}
	return names
}

// Addr returns a host's first address.
func (w *World) Addr(name string) (netip.Addr, error) {
	h, err := w.host(name)
	if err != nil {
		return netip.Addr{}, err
	}
	return w.addrs(h)[0], nil
}

func (w *World) addrs(h *host) []netip.Addr {
	w.mu.Lock()
	defer w.mu.Unlock()
	return h.addrs
}

// hostAt returns the name of the host that has addr, or "".
func (w *World) hostAt(addr netip.Addr) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, h := range w.hosts {
		if slices.Contains(h.addrs, addr.Unmap()) {
			return h.name
		}
	}
	return ""
}

func (w *World) host(name string) (*host, error) {
	w.mu.Lock()
	at := slices.IndexFunc(w.hosts, func(h *host) bool { return h.name == name })
	if at >= 0 {
		defer w.mu.Unlock()
		return w.hosts[at], nil
	}
	w.mu.Unlock()
	if names := w.Hosts(); len(names) > 0 {
		return nil, badf("there is no host %q; the hosts are %s", name, strings.Join(names, ", "))
	}
	return nil, badf("there is no host %q; make one with \"cluster\" or \"host\"", name)
}

func (w *World) hostsNamed(names []string) ([]*host, error) { return findAll(names, w.host) }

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

// eachHost calls f for each host in turn, but for none if a name is unknown.
func (w *World) eachHost(names []string, f func(*host) error) error { return each(names, w.host, f) }

func each[T any](names []string, find func(string) (T, error), f func(T) error) error {
	if len(names) == 0 {
		return badf("no host is named")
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

// validName reports whether name is safe as a directory, and as part of a DNS name.
func validName(name string) bool {
	for i, c := range name {
		alnum := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
		if !alnum && (i == 0 || !strings.ContainsRune("-_.", c)) {
			return false
		}
	}
	return name != "" && len(name) <= 63 && !strings.Contains(name+".", "..")
}

func addrStrings(addrs []netip.Addr) []string {
	texts := make([]string, len(addrs))
	for i, addr := range addrs {
		texts[i] = addr.String()
	}
	return texts
}
