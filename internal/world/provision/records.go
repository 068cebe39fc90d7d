package provision

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// publish adds a host's address records, and its SRV records if the cluster uses those.
func (p *Provisioner) publish(h *supervise.Host, st Style) error {
	var records []string
	name := FullName(h.Name, st.domain)
	for _, addr := range h.Addrs() {
		kind := "A"
		if addr.Is6() {
			kind = "AAAA"
		}
		records = append(records, fmt.Sprint(name, " ", kind, " ", addr), reverseName(addr)+" PTR "+name)
	}
	if st.srv {
		records = append(records,
			st.peer.srvName("server", st.domain)+" SRV 0 0 2380 "+name,
			st.client.srvName("client", st.domain)+" SRV 0 0 2379 "+name)
	}
	for _, record := range records {
		if err := p.infra.AddRecord(record); err != nil {
			return err
		}
	}
	return nil
}

func (p portStyle) srvName(service, domain string) string {
	if p.tls {
		service += "-ssl"
	}
	return "_etcd-" + service + "._tcp." + domain
}

func reverseName(addr netip.Addr) string {
	var name strings.Builder
	for _, b := range slices.Backward(addr.AsSlice()) {
		if addr.Is4() {
			fmt.Fprintf(&name, "%d.", b)
		} else {
			fmt.Fprintf(&name, "%x.%x.", b&0xf, b>>4)
		}
	}
	if addr.Is4() {
		return name.String() + "in-addr.arpa"
	}
	return name.String() + "ip6.arpa"
}
