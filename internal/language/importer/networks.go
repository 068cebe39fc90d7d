package importer

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// A link is a name by which one container knows another.
type link struct{ container, alias string }

// A neighbour is a container beside the members that the scenario leaves out.
type neighbour struct {
	service, group string
	ports          []port
	names          []string
}

// hasName reports whether a name is among some, which may be patterns.
func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(pattern string) bool { return matches(plain(pattern), plain(name)) })
}

// addHost adds a line to the member's /etc/hosts. "host-gateway" is its machine.
func (m *member) addHost(name, addr string) {
	if addrs := parseAddrs(addr); len(addrs) > 0 && isLabels(plain(name)) {
		m.hosts = append(m.hosts, hostsEntry{addr: addrs[0], names: []string{name}})
	}
}

// resolve is zone.resolve as the member sees it.
func (c *cluster) resolve(m *member, host string) []netip.Addr {
	if own := (&zone{hosts: m.hosts}).resolve(host); len(own) > 0 {
		return own
	}
	return c.zone.resolve(host)
}

// callsItself reports whether the runtime gives the member's container a name.
func (m *member) callsItself(name string) bool {
	return m.bridged() && (plain(name) == plain(m.container.hostname) ||
		slices.ContainsFunc(m.container.links, func(e endpoint) bool { return hasName(e.names, name) }))
}

// seesMore reports whether the container may reach or resolve what the files do not show.
func (ct *container) seesMore() bool {
	return ct.ownDNS || slices.ContainsFunc(ct.links, func(e endpoint) bool { return e.open })
}

// meeting returns the place of target on each network that it shares with m.
func meeting(m, target *member) []endpoint {
	return slices.DeleteFunc(slices.Clone(target.container.links), func(e endpoint) bool {
		return !slices.ContainsFunc(m.container.links, func(own endpoint) bool { return own.network == e.network })
	})
}

// finds returns the address that the runtime gives m for a name of target.
func finds(m, target *member, name string) (netip.Addr, bool) {
	switch {
	case !m.bridged(): // it stands for a container that the files only mention
		return target.addrs[0], m.from == nil && target.callsItself(name)
	case m == target && plain(name) == plain(m.container.hostname):
		return m.addrs[0], true
	}
	linked := slices.ContainsFunc(m.linked, func(l link) bool {
		return plain(l.alias) == plain(name) && (l.container == target.host || target.callsItself(l.container) || hasName(target.runNames, l.container))
	})
	for _, e := range meeting(m, target) {
		if linked || hasName(e.names, name) {
			own := slices.DeleteFunc(slices.Clone(e.addrs), func(a netip.Addr) bool { return !slices.Contains(target.addrs, a) })
			return append(own, target.addrs[0])[0], true
		}
	}
	return netip.Addr{}, false
}

// mentioned returns the URLs of all members' settings.
func (c *cluster) mentioned() (urls []*url.URL) {
	for _, m := range c.members {
		urls = append(urls, m.urls(ownURLSettings()...)...)
		for _, p := range m.initialCluster() {
			urls = append(urls, parseURLs(p.peerURLs)...)
		}
		for _, p := range c.zone.srvPeers(m) {
			urls = append(urls, parseURLs(p.peerURLs)...)
		}
	}
	return urls
}

// renderNetworks writes the runtime's DNS records, and keeps apart those who share no network.
func (c *cluster) renderNetworks(p *page) {
	var hosts []string
	for _, u := range c.mentioned() {
		hosts = append(hosts, plain(u.Hostname()))
	}
	var lines page
	for i, target := range c.members {
		if !target.bridged() {
			continue
		}
		names := slices.Concat([]string{plain(target.host)}, hosts, target.names())
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if isDNSName(name) && (slices.Contains(hosts, name) || name == plain(target.host) || target.awaited) {
				c.renderRecord(&lines, target, name)
			}
		}
		for _, m := range c.members[:i] {
			direct := slices.ContainsFunc(hosts, func(host string) bool {
				return m.callsItself(host) || target.callsItself(host) || slices.ContainsFunc(parseAddrs(host), func(a netip.Addr) bool {
					return slices.Contains(m.addrs, a) || slices.Contains(target.addrs, a)
				})
			})
			if m.bridged() && direct && len(meeting(m, target)) == 0 && (!m.container.seesMore() || !target.container.seesMore()) {
				lines.guess(m.host+","+target.host, m.host+" and "+target.host+" share no network, and nothing else connects them")
				lines.command("net", "partition", m.host, target.host)
			}
		}
	}
	if lines.Len() > 0 {
		p.WriteString("\n")
		p.comment("The networks of the containers.")
		p.WriteString(lines.String())
	}
}

func (c *cluster) renderRecord(p *page, target *member, name string) {
	askers, addrs := map[netip.Addr][]*member{}, []netip.Addr(nil)
	for _, m := range c.members {
		if addr, ok := finds(m, target, name); ok {
			if askers[addr] = append(askers[addr], m); len(askers[addr]) == 1 {
				addrs = append(addrs, addr)
			}
		}
	}
	for _, addr := range addrs {
		words := []string{"dns", "add"}
		if len(askers[addr]) < len(c.members) || len(c.zone.resolve(name)) > 0 || c.zone.final(name) != name {
			words = append(words, "-for="+hostList(askers[addr]))
		}
		p.command(append(words, name, recordType(addr), addr.String())...)
	}
}

func recordType(addr netip.Addr) string { return map[bool]string{true: "A", false: "AAAA"}[addr.Is4()] }

// cannotExist reports whether a peer that a container mentions is one that nothing starts, or that it could not find.
func (c *cluster) cannotExist(p peer, model *member) bool {
	name := targetOf(p)
	if model == nil || !model.bridged() || !isDNSName(name) || len(c.resolve(model, name)) > 0 {
		return false
	}
	publishes := slices.ContainsFunc(model.urls(advertisePeer), func(u *url.URL) bool { return model.container.target(u) != 0 && !model.callsItself(u.Hostname()) })
	if !hasName(c.stopped, name) && (publishes || model.container.seesMore() || strings.Contains(name, ".") || len(model.linked) > 0) {
		return false
	}
	c.notes.guess("nothing runs the member %s of --initial-cluster, as no container that starts is called %s", cmp.Or(p.name, name), name)
	return true
}
