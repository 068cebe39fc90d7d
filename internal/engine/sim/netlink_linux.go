package sim

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"syscall"
)

// The indexes of a host's interfaces.
const (
	loopbackIndex = 1
	ethernetIndex = 2
)

// NetlinkRIB answers a request for the host's interfaces, addresses or routes as
// Linux does. There is a default route for each family in which the host has an address.
func (g guest) NetlinkRIB(request, family int) ([]byte, error) {
	addrs := g.p.host.net.Addrs()
	var d dump
	switch request {
	case syscall.RTM_GETLINK:
		d.link(loopbackIndex, "lo", syscall.ARPHRD_LOOPBACK, syscall.IFF_LOOPBACK, 65536, 0)
		d.link(ethernetIndex, "eth0", syscall.ARPHRD_ETHER, syscall.IFF_BROADCAST|syscall.IFF_MULTICAST, 1500,
			2<<40|uint64(slices.Index(g.p.host.engine.order, g.p.host)+1))
	case syscall.RTM_GETADDR, syscall.RTM_GETROUTE:
		for _, loopback := range []netip.Prefix{netip.MustParsePrefix("127.0.0.1/8"), netip.MustParsePrefix("::1/128")} {
			f := familyOf(loopback.Addr())
			if family != syscall.AF_UNSPEC && family != int(f) {
				continue
			}
			own := slices.DeleteFunc(slices.Clone(addrs), func(a netip.Addr) bool { return familyOf(a) != f })
			if request == syscall.RTM_GETADDR {
				d.address(loopbackIndex, loopback, syscall.RT_SCOPE_HOST)
				for _, a := range own {
					d.address(ethernetIndex, netip.PrefixFrom(a, a.BitLen()), syscall.RT_SCOPE_UNIVERSE)
				}
			} else if len(own) > 0 {
				d.defaultRoute(own[0])
			}
		}
	default:
		return nil, syscall.EINVAL
	}
	d.message(syscall.NLMSG_DONE, encode(int32(0)))
	return d, nil
}

func familyOf(addr netip.Addr) uint8 {
	if addr.Is4() {
		return syscall.AF_INET
	}
	return syscall.AF_INET6
}

// A dump is a series of netlink messages.
type dump []byte

func (d *dump) link(index int32, name string, kind uint16, flags, mtu uint32, mac uint64) {
	d.message(syscall.RTM_NEWLINK,
		encode(syscall.IfInfomsg{Type: kind, Index: index, Flags: flags | syscall.IFF_UP | syscall.IFF_RUNNING}),
		attribute(syscall.IFLA_IFNAME, []byte(name+"\x00")),
		attribute(syscall.IFLA_MTU, encode(mtu)),
		attribute(syscall.IFLA_ADDRESS, binary.BigEndian.AppendUint64(nil, mac)[2:]))
}

func (d *dump) address(index uint32, p netip.Prefix, scope uint8) {
	d.message(syscall.RTM_NEWADDR,
		encode(syscall.IfAddrmsg{Family: familyOf(p.Addr()), Prefixlen: uint8(p.Bits()), Scope: scope, Index: index}),
		attribute(syscall.IFA_ADDRESS, p.Addr().AsSlice()))
}

func (d *dump) defaultRoute(source netip.Addr) {
	d.message(syscall.RTM_NEWROUTE,
		encode(syscall.RtMsg{Family: familyOf(source), Table: syscall.RT_TABLE_MAIN, Type: syscall.RTN_UNICAST}),
		attribute(syscall.RTA_PREFSRC, source.AsSlice()),
		attribute(syscall.RTA_OIF, encode(uint32(ethernetIndex))))
}

func (d *dump) message(kind uint16, parts ...[]byte) {
	body := slices.Concat(parts...)
	header := syscall.NlMsghdr{Len: uint32(syscall.NLMSG_HDRLEN + len(body)), Type: kind, Flags: syscall.NLM_F_MULTI}
	*d = slices.Concat(*d, encode(header), body)
}

func attribute(kind uint16, value []byte) []byte {
	header := syscall.RtAttr{Len: uint16(syscall.SizeofRtAttr + len(value)), Type: kind}
	padding := make([]byte, -len(value)&(syscall.RTA_ALIGNTO-1))
	return slices.Concat(encode(header), value, padding)
}

func encode[T any](fixedSize T) []byte {
	b, _ := binary.Append(nil, binary.NativeEndian, fixedSize) // fails only for a type without a fixed size
	return b
}
