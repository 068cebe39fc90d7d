package importer

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/compose-spec/compose-go/v2/types"
)

// findRefusals stops the members whose containers Docker does not create, for their name or address.
func (p *project) findRefusals() {
	names := slices.Sorted(maps.Keys(p.Services))
	for _, name := range names {
		s := p.Services[name]
		for _, m := range p.members[name] {
			for _, other := range names {
				if other != name {
					p.compare(m, s, p.Services[other])
				}
			}
			m.checkSubnets()
		}
	}
}

func (m *member) checkSubnets() {
	for _, e := range m.container.links {
		for _, addr := range e.addrs {
			sameFamily := func(subnet netip.Prefix) bool { return subnet.Addr().Is4() == addr.Is4() }
			if !e.open && slices.ContainsFunc(e.subnets, sameFamily) && !e.holds(addr) {
				m.stop("its address %s is in no subnet of its network; correct one of them", addr)
			}
		}
	}
}

func (p *project) compare(m *member, s, other types.ServiceConfig) {
	if s.ContainerName != "" && s.ContainerName == other.ContainerName && s.Deploy == nil {
		m.stop("the service %s has the container_name %s too; give each its own", other.Name, s.ContainerName)
	}
	for _, theirs := range p.endpoints(other, 1) {
		for _, own := range m.container.links {
			if own.network == theirs.network && overlap(own.addrs, theirs.addrs) {
				m.stop("the service %s has the same fixed address; give each its own", other.Name)
			}
		}
	}
}
