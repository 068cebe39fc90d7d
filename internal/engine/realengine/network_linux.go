package realengine

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"slices"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// A network is a bridge in the engine's own namespace. Hosts send every packet
// to the bridge itself, which routes it back out to the owner of the address. So
// subnets do not matter, and one firewall sees all traffic. All neighbours are
// static: nothing waits for ARP, and no failed lookup gives an absent host away.
type network struct {
	bridge    netlink.Link
	firewall  *firewall
	ports     uint32 // how many were ever attached
	searching bool   // see setSearching
}

// gateway is the hosts' name for the bridge, in the family of addr. It never
// appears in a packet. It is link-local, which no host's address may be.
func gateway(addr netip.Addr) netip.Addr {
	if addr.Is4() {
		return netip.AddrFrom4([4]byte{169, 254, 0, 1})
	}
	return netip.MustParseAddr("fe80::1")
}

// mac returns the hardware address of the nth port, or of the bridge for zero.
func mac(n uint32) net.HardwareAddr {
	return net.HardwareAddr{2, 0, byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}
}

func newNetwork() (*network, error) {
	if _, err := bringUp("lo"); err != nil {
		return nil, err
	}
	if err := os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0); err != nil {
		return nil, err
	}
	// A kernel without IPv6 can still run IPv4 hosts.
	if err := os.WriteFile("/proc/sys/net/ipv6/conf/all/forwarding", []byte("1"), 0); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	attrs := netlink.NewLinkAttrs()
	attrs.Name, attrs.HardwareAddr = "br0", mac(0)
	if err := netlink.LinkAdd(&netlink.Bridge{LinkAttrs: attrs}); err != nil {
		return nil, fmt.Errorf("making a bridge: %w", err)
	}
	bridge, err := bringUp(attrs.Name)
	if err != nil {
		return nil, err
	}
	firewall, err := newFirewall()
	return &network{bridge: bridge, firewall: firewall}, err
}

func bringUp(name string) (netlink.Link, error) {
	link, err := netlink.LinkByName(name)
	if err == nil {
		err = netlink.LinkSetUp(link)
	}
	if err != nil {
		return nil, fmt.Errorf("bringing up %s: %w", name, err)
	}
	return link, nil
}

// await polls for something that the kernel finishes in the background.
func await(what string, done func() (bool, error)) error {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if ok, err := done(); ok || err != nil {
			return err
		}
	}
	return fmt.Errorf("timed out waiting for %s", what)
}

// awaitCarrier waits until a link stops dropping packets.
func awaitCarrier(link netlink.Link) error {
	return await("a carrier on "+link.Attrs().Name, func() (bool, error) {
		now, err := netlink.LinkByIndex(link.Attrs().Index)
		return err == nil && now.Attrs().RawFlags&unix.IFF_RUNNING != 0, err
	})
}

// A port is one network stack, joined to the bridge by a veth pair.
type port struct {
	network      *network
	space        namespace
	outer, inner netlink.Link
	addrs        []netip.Addr
	rates        map[netip.Addr]int64 // by destination; nil without a queue
}

func (n *network) attach(addrs []netip.Addr) (*port, error) {
	space, err := newNamespace()
	if err != nil {
		return nil, err
	}
	n.ports++
	attrs := netlink.NewLinkAttrs()
	attrs.Name, attrs.MasterIndex = fmt.Sprint("port", n.ports), n.bridge.Attrs().Index
	veth := netlink.NewVeth(attrs)
	veth.PeerName, veth.PeerHardwareAddr, veth.PeerNamespace = "eth0", mac(n.ports), netlink.NsFd(space.file.Fd())
	if err := netlink.LinkAdd(veth); err != nil {
		return nil, errors.Join(fmt.Errorf("making a veth pair: %w", err), space.file.Close())
	}
	p := &port{network: n, space: space, outer: veth}
	if err = p.bringUp(); err == nil {
		err = p.setAddrs(addrs)
	}
	if err != nil {
		return nil, errors.Join(err, p.detach())
	}
	return p, nil
}

func (p *port) bringUp() error {
	if err := netlink.LinkSetUp(p.outer); err != nil {
		return err
	}
	err := p.space.do(func() (err error) {
		// Programs have no capabilities, but may listen on port 443 all the same.
		if err := os.WriteFile("/proc/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0); err != nil {
			return err
		}
		if _, err := bringUp("lo"); err != nil {
			return err
		}
		if p.inner, err = bringUp("eth0"); err != nil {
			return err
		}
		return awaitCarrier(p.inner)
	})
	if err != nil {
		return err
	}
	return errors.Join(awaitCarrier(p.outer), awaitCarrier(p.network.bridge))
}

// detach cuts the port off for good.
func (p *port) detach() error {
	errs := []error{netlink.LinkDel(p.outer), p.space.file.Close()}
	for _, addr := range p.addrs {
		errs = append(errs, p.withdraw(addr))
	}
	return errors.Join(errs...)
}

// setAddrs leaves the addresses that stay, and their connections, alone.
func (p *port) setAddrs(addrs []netip.Addr) error {
	for _, addr := range addrs {
		if slices.Contains(p.addrs, addr) {
			continue
		}
		if err := errors.Join(p.space.do(func() error { return p.assign(addr) }), p.announce(addr)); err != nil {
			return fmt.Errorf("adding the address %s: %w", addr, err)
		}
		p.addrs = append(p.addrs, addr)
	}
	// This comes before the removals, as a route would vanish with its source.
	for _, family := range []func(netip.Addr) bool{netip.Addr.Is4, netip.Addr.Is6} {
		if err := p.space.do(func() error { return p.setDefaultRoute(addrs, family) }); err != nil {
			return fmt.Errorf("setting the default route: %w", err)
		}
	}
	for _, addr := range slices.Clone(p.addrs) {
		if slices.Contains(addrs, addr) {
			continue
		}
		err := p.space.do(func() error { return netlink.AddrDel(p.inner, &netlink.Addr{IPNet: single(addr)}) })
		if err := errors.Join(err, p.withdraw(addr)); err != nil {
			return fmt.Errorf("removing the address %s: %w", addr, err)
		}
		p.addrs = slices.DeleteFunc(p.addrs, func(a netip.Addr) bool { return a == addr })
	}
	return nil
}

// setDefaultRoute makes the first of addrs in a family the source of that family's
// default route, or removes the route if there is none. The route ends at the
// bridge, which has routes only to the run's hosts.
func (p *port) setDefaultRoute(addrs []netip.Addr, inFamily func(netip.Addr) bool) error {
	route := func(source netip.Addr) *netlink.Route {
		all := &net.IPNet{IP: make(net.IP, source.BitLen()/8), Mask: net.CIDRMask(0, source.BitLen())}
		return &netlink.Route{LinkIndex: p.inner.Attrs().Index, Dst: all, Gw: gateway(source).AsSlice()}
	}
	if i := slices.IndexFunc(addrs, inFamily); i >= 0 {
		r := route(addrs[i])
		r.Src = addrs[i].AsSlice()
		if addrs[i].Is4() {
			r.Flags = unix.RTNH_F_ONLINK
		}
		return netlink.RouteReplace(r)
	}
	if i := slices.IndexFunc(p.addrs, inFamily); i >= 0 {
		return netlink.RouteDel(route(p.addrs[i]))
	}
	return nil
}

// assign gives the host an address, and the gateway of its family.
func (p *port) assign(addr netip.Addr) error {
	if err := netlink.AddrAdd(p.inner, &netlink.Addr{IPNet: single(addr), Flags: unix.IFA_F_NODAD}); err != nil {
		return err
	}
	if err := netlink.NeighSet(neighbour(p.inner, gateway(addr), mac(0))); err != nil {
		return err
	}
	// Even without duplicate detection, an IPv6 address turns local a little later.
	return await("the address "+addr.String(), func() (bool, error) {
		routes, err := netlink.RouteGet(addr.AsSlice())
		return len(routes) > 0 && routes[0].Type == unix.RTN_LOCAL, err
	})
}

// announce makes the bridge deliver addr to this port.
func (p *port) announce(addr netip.Addr) error {
	if err := netlink.NeighSet(neighbour(p.network.bridge, addr, p.inner.Attrs().HardwareAddr)); err != nil {
		return err
	}
	return netlink.RouteReplace(p.network.route(addr))
}

func (p *port) withdraw(addr netip.Addr) error {
	return errors.Join(netlink.RouteDel(p.network.route(addr)), netlink.NeighDel(neighbour(p.network.bridge, addr, nil)))
}

func (n *network) route(addr netip.Addr) *netlink.Route {
	return &netlink.Route{LinkIndex: n.bridge.Attrs().Index, Dst: single(addr), Scope: netlink.SCOPE_LINK}
}

func neighbour(link netlink.Link, addr netip.Addr, mac net.HardwareAddr) *netlink.Neigh {
	return &netlink.Neigh{LinkIndex: link.Attrs().Index, IP: addr.AsSlice(), HardwareAddr: mac, State: netlink.NUD_PERMANENT}
}

func single(addr netip.Addr) *net.IPNet {
	return &net.IPNet{IP: addr.AsSlice(), Mask: net.CIDRMask(addr.BitLen(), addr.BitLen())}
}
