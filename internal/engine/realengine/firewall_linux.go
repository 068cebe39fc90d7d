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
	// The bridge sends no ICMP, so an address that nobody has is silent.
	output := hook("output", nftables.ChainHookOutput)
	for _, protocol := range []byte{unix.IPPROTO_ICMP, unix.IPPROTO_ICMPV6} {
		f.add(output, metaIs(expr.MetaKeyL4PROTO, protocol), drop())
	}
	return f, f.commit()
}

// replace fills a new chain, and then switches to it in one step.
func (f *firewall) replace(rules []rule) error {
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
	return nil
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
	family, sourceOffset := byte(unix.NFPROTO_IPV6), uint32(8)
	if r.from.Is4() {
		family, sourceOffset = unix.NFPROTO_IPV4, 12
	}
	match := slices.Concat(
		metaIs(expr.MetaKeyNFPROTO, family),
		headerIs(expr.PayloadBaseNetworkHeader, sourceOffset, r.from.AsSlice()),
		headerIs(expr.PayloadBaseNetworkHeader, sourceOffset+uint32(r.from.BitLen()/8), r.to.AsSlice()),
	)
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
