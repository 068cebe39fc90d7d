package infra

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// AddHost makes a bare machine that is powered on, with no flags and no records.
func (in *Infra) AddHost(name string, addrs ...netip.Addr) error {
	if !supervise.ValidName(name) {
		return outcome.Badf("%q cannot name a host; use up to 63 letters, digits, '-', '_' and '.', starting with a letter or digit", name)
	}
	if len(addrs) == 0 {
		return outcome.Badf("host %s needs an address, such as 10.0.0.11", name)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, other := range in.sv.HostNames() {
		if strings.EqualFold(other, name) {
			return outcome.Badf("there is already a host %s", other)
		}
	}
	addrs, err := in.freeAddrs(name, addrs)
	if err != nil {
		return err
	}
	if err := in.listenDNS(); err != nil {
		return err
	}
	if err := in.install(name); err != nil {
		return err
	}
	if err := in.sv.AddHost(name, addrs); err != nil {
		return err
	}
	return in.renewLinks()
}

// Readdress moves a host on which nothing runs. Its flags and records stay as they were.
func (in *Infra) Readdress(name string, addr netip.Addr) error {
	h, err := in.sv.Host(name)
	if err != nil {
		return err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	addrs, err := in.freeAddrs(name, []netip.Addr{addr})
	if err != nil {
		return err
	}
	if err := h.Move(addrs); err != nil {
		return err
	}
	return in.renewLinks()
}

// renewLinks makes the faults in force cover a new address: an isolated host is cut
// from that too. It needs in.mu held.
func (in *Infra) renewLinks() error {
	if len(in.active) == 0 {
		return nil
	}
	return in.setLinks(in.active)
}

// IsFree reports whether neither a host nor the DNS server has an address.
func (in *Infra) IsFree(addr netip.Addr) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return addr != in.dnsAddr && in.sv.HostAt(addr) == ""
}

// install writes the files of a new machine, but none that is there already.
func (in *Infra) install(name string) error {
	if mode, err := in.sv.Files.Stat(name); err == nil && !mode.IsDir() {
		return outcome.Badf("host %s needs a directory of that name, but the scenario has a file %[1]s; rename one of them", name)
	}
	id := sha256.Sum256([]byte(name))
	for _, file := range [][2]string{
		{"/etc/resolv.conf", "nameserver " + in.dnsAddr.String() + "\n"},
		{"/etc/hosts", "127.0.0.1 localhost\n::1 localhost\n"},
		{"/etc/hostname", name + "\n"},
		{"/etc/machine-id", fmt.Sprintf("%x\n", id[:16])},
	} {
		if !in.sv.Files.Has(name + file[0]) {
			if err := in.sv.Files.Generate(name+file[0], []byte(file[1])); err != nil {
				return err
			}
		}
	}
	return in.sv.Files.Mkdir(name + "/tmp")
}

// freeAddrs returns addrs in normal form if the host name may have them.
func (in *Infra) freeAddrs(name string, addrs []netip.Addr) ([]netip.Addr, error) {
	var free []netip.Addr
	for _, addr := range addrs {
		addr = addr.Unmap()
		switch owner := in.sv.HostAt(addr); {
		case !routable(addr):
			return nil, outcome.Badf("%v cannot be the address of a host; use one such as 10.0.0.11 or fd00::11", addr)
		case addr == in.dnsAddr:
			return nil, outcome.Badf("%v is the address of the DNS server; move that with \"dns server ADDR\" before the first host", addr)
		case owner != "" && owner != name:
			return nil, outcome.Badf("%v is already the address of %s", addr, owner)
		case !slices.Contains(free, addr):
			free = append(free, addr)
		}
	}
	return free, nil
}

func routable(addr netip.Addr) bool { return addr.IsGlobalUnicast() && addr.Zone() == "" }
