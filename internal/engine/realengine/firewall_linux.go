package realengine

import (
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"slices"

	"github.com/google/nftables"
	"github.com/google/nftables/expr"
	"golang.org/x/sys/unix"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// rulesPerBatch keeps a transaction and the kernel's answers to it within the
// default size of a socket's buffers, which only the machine's root may raise.
const rulesPerBatch = 32

// A firewall spoils the packets that the bridge routes.
type firewall struct {
	conn    *nftables.Conn
	table   *nftables.Table
	forward *nftables.Chain // jumps to faults
	output  *nftables.Chain
	faults  *nftables.Chain // nil at first
	chains  int             // how many were ever made for faults
}

// A rule is a link for one pair of addresses.
type rule struct {
	from, to netip.Addr
	link     engine.Link
}

func newFirewall() (*firewall, error) {
	conn, err := nftables.New()
	if err != nil {
		return nil, err
	}
	f := &firewall{conn: conn, table: conn.AddTable(&nftables.Table{Name: "etcdsim", Family: nftables.TableFamilyINet})}
	hook := func(name string, hook *nftables.ChainHook) *nftables.Chain {
		return conn.AddChain(&nftables.Chain{
			Name: name, Table: f.table, Type: nftables.ChainTypeFilter, Hooknum: hook, Priority: nftables.ChainPriorityFilter,
		})
	}
	f.forward = hook("forward", nftables.ChainHookForward)
	f.output = hook("output", nftables.ChainHookOutput)
	f.silence(nil)
	return f, f.commit()
}

// silence keeps the bridge from sending ICMP, so an address that nobody has is silent. Only the
// addresses in told hear that a destination is unreachable.
func (f *firewall) silence(told []netip.Addr) {
	f.conn.FlushChain(f.output)
	for _, addr := range told {
		protocol, unreachable := byte(unix.IPPROTO_ICMPV6), byte(1)
		if addr.Is4() {
			protocol, unreachable = unix.IPPROTO_ICMP, 3
		}
		f.add(f.output, metaIs(expr.MetaKeyL4PROTO, protocol), headerIs(expr.PayloadBaseTransportHeader, 0, []byte{unreachable}),
			addressIs(destination, addr), []expr.Any{&expr.Verdict{Kind: expr.VerdictAccept}})
	}
	for _, protocol := range []byte{unix.IPPROTO_ICMP, unix.IPPROTO_ICMPV6} {
		f.add(f.output, metaIs(expr.MetaKeyL4PROTO, protocol), drop())
	}
}

// replace fills a new chain, and then switches to it in one step.
func (f *firewall) replace(rules []rule, told []netip.Addr) error {
	f.chains++
	next := f.conn.AddChain(&nftables.Chain{Name: fmt.Sprint("faults", f.chains), Table: f.table})
	for i, r := range rules {
		if i > 0 && i%rulesPerBatch == 0 {
			if err := f.commit(); err != nil {
				return err
			}
		}
		if !r.link.Reject {
			f.add(next, r.match(), drop())
			continue
		}
		f.add(next, r.match(), metaIs(expr.MetaKeyL4PROTO, unix.IPPROTO_TCP), []expr.Any{&expr.Reject{Type: unix.NFT_REJECT_TCP_RST}})
		f.add(next, r.match(), metaIs(expr.MetaKeyL4PROTO, unix.IPPROTO_UDP), drop())
	}
	f.conn.FlushChain(f.forward)
	f.add(f.forward, []expr.Any{&expr.Verdict{Kind: expr.VerdictJump, Chain: next.Name}})
	if f.faults != nil {
		f.conn.FlushChain(f.faults)
		f.conn.DelChain(f.faults)
	}
	if err := f.commit(); err != nil {
		return err
	}
	f.faults = next
	f.silence(told)
	return f.commit()
}

func (f *firewall) add(chain *nftables.Chain, parts ...[]expr.Any) {
	f.conn.AddRule(&nftables.Rule{Table: f.table, Chain: chain, Exprs: slices.Concat(parts...)})
}

func (f *firewall) commit() error {
	if err := f.conn.Flush(); err != nil {
		return fmt.Errorf("setting nftables rules: %w", err)
	}
	return nil
}

// match selects the packets that the rule stops.
func (r rule) match() []expr.Any {
	match := slices.Concat(addressIs(source, r.from), addressIs(destination, r.to))
	if r.link.MTU != 0 {
		return append(match, longerThan(r.link.MTU, r.from)...)
	}
	if r.link.Port != 0 {
		match = append(match, headerIs(expr.PayloadBaseTransportHeader, 2, binary.BigEndian.AppendUint16(nil, r.link.Port))...)
	}
	if r.link.Loss < 1 {
		match = append(match,
			&expr.Meta{Key: expr.MetaKeyPRANDOM, Register: 1},
			&expr.Cmp{Op: expr.CmpOpLt, Register: 1, Data: binary.BigEndian.AppendUint32(nil, uint32(r.link.Loss*math.MaxUint32))})
	}
	return match
}

// The two addresses of a packet, in the order of its header.
const (
	source = iota
	destination
)

func addressIs(which int, addr netip.Addr) []expr.Any {
	family, offset := byte(unix.NFPROTO_IPV6), 8
	if addr.Is4() {
		family, offset = unix.NFPROTO_IPV4, 12
	}
	offset += which * addr.BitLen() / 8
	return slices.Concat(metaIs(expr.MetaKeyNFPROTO, family), headerIs(expr.PayloadBaseNetworkHeader, uint32(offset), addr.AsSlice()))
}

// longerThan goes by the length in the header, which in IPv6 leaves out the header itself. A train
// of packets that the kernel has not split yet holds a full one, and is stopped whole.
func longerThan(size int, from netip.Addr) []expr.Any {
	offset := uint32(2)
	if from.Is6() {
		offset, size = 4, size-40
	}
	return []expr.Any{
		&expr.Payload{DestRegister: 1, Base: expr.PayloadBaseNetworkHeader, Offset: offset, Len: 2},
		&expr.Cmp{Op: expr.CmpOpGt, Register: 1, Data: binary.BigEndian.AppendUint16(nil, uint16(size))},
	}
}

func metaIs(key expr.MetaKey, value byte) []expr.Any {
	return []expr.Any{&expr.Meta{Key: key, Register: 1}, &expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: []byte{value}}}
}

func headerIs(base expr.PayloadBase, offset uint32, value []byte) []expr.Any {
	return []expr.Any{
		&expr.Payload{DestRegister: 1, Base: base, Offset: offset, Len: uint32(len(value))},
		&expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: value},
	}
}

func drop() []expr.Any { return []expr.Any{&expr.Verdict{Kind: expr.VerdictDrop}} }
