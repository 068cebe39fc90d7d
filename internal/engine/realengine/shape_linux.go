package realengine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/netip"
	"os"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// shape bounds what each running host sends, as links say.
func (e *realEngine) shape(links []engine.Link) error {
	for name, h := range e.hosts {
		rates := map[netip.Addr]int64{}
		for _, link := range links {
			if link.From != name || link.Rate == 0 {
				continue
			}
			for _, to := range e.hosts[link.To].addrs {
				if rates[to] == 0 || link.Rate < rates[to] {
					rates[to] = link.Rate
				}
			}
		}
		if h.port == nil || maps.Equal(rates, h.port.rates) {
			continue
		}
		err := h.port.space.do(func() error { return h.port.setRates(rates) })
		if errors.Is(err, unix.ENOENT) {
			return fmt.Errorf("the kernel needs sch_htb and cls_u32 to limit bandwidth: %w", engine.ErrUnsupported)
		}
		if err != nil {
			return fmt.Errorf("limiting the bandwidth of %s: %w", name, err)
		}
	}
	return nil
}

// setRates gives each address a class of its own. Packets to others pass without one.
func (p *port) setRates(rates map[netip.Addr]int64) error {
	index, root := p.inner.Attrs().Index, netlink.MakeHandle(1, 0)
	qdisc := netlink.NewHtb(netlink.QdiscAttrs{LinkIndex: index, Handle: root, Parent: netlink.HANDLE_ROOT})
	if p.rates != nil {
		if err := netlink.QdiscDel(qdisc); err != nil {
			return err
		}
		p.rates = nil
	}
	if len(rates) == 0 {
		return nil
	}
	if err := netlink.QdiscAdd(qdisc); err != nil {
		return err
	}
	p.rates = map[netip.Addr]int64{}
	for to, rate := range rates {
		id := uint16(len(p.rates) + 1)
		class := netlink.ClassAttrs{LinkIndex: index, Parent: root, Handle: netlink.MakeHandle(1, id)}
		burst := uint32(min(rate/200, 1<<20)) + 1600
		bound := netlink.HtbClassAttrs{Rate: uint64(rate) * 8, Buffer: burst, Cbuffer: burst, Quantum: 1500}
		if err := netlink.ClassAdd(netlink.NewHtbClass(class, bound)); err != nil {
			return err
		}
		filter := destinationIs(to)
		filter.LinkIndex, filter.Parent, filter.Priority, filter.ClassId = index, root, id, class.Handle
		if err := netlink.FilterAdd(filter); err != nil {
			return err
		}
		p.rates[to] = rate
	}
	return nil
}

func destinationIs(addr netip.Addr) *netlink.U32 {
	filter, offset := &netlink.U32{Sel: &netlink.TcU32Sel{Flags: netlink.TC_U32_TERMINAL}}, 24
	filter.Protocol = unix.ETH_P_IPV6
	if addr.Is4() {
		filter.Protocol, offset = unix.ETH_P_IP, 16
	}
	for i, octets := 0, addr.AsSlice(); i < len(octets); i += 4 {
		key := netlink.TcU32Key{Mask: ^uint32(0), Val: binary.BigEndian.Uint32(octets[i:]), Off: int32(offset + i)}
		filter.Sel.Keys = append(filter.Sel.Keys, key)
	}
	return filter
}

// setSearching makes the bridge ask for an address that it has no route to, and so fail as a
// router on its subnet would. The firewall decides who hears of that.
func (n *network) setSearching(on bool) error {
	if on == n.searching {
		return nil
	}
	change := netlink.RouteDel
	if on {
		change = netlink.RouteReplace
	}
	for setting, size := range map[string]int{"ipv4/icmp_ratelimit": net.IPv4len, "ipv6/icmp/ratelimit": net.IPv6len} {
		err := os.WriteFile("/proc/sys/net/"+setting, []byte("0"), 0)
		if errors.Is(err, fs.ErrNotExist) { // a kernel without IPv6
			continue
		}
		all := &net.IPNet{IP: make(net.IP, size), Mask: net.CIDRMask(0, size*8)}
		err = errors.Join(err, change(&netlink.Route{LinkIndex: n.bridge.Attrs().Index, Dst: all, Scope: netlink.SCOPE_LINK}))
		if err != nil {
			return fmt.Errorf("changing the bridge's default route: %w", err)
		}
	}
	n.searching = on
	return nil
}
