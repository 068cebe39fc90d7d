package importer

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// The files of a scenario that belong to no host.
const (
	zoneFile  = "zone"
	tableFile = "members"
)

func isHostName(name string) bool { return len(name) <= 63 && isLabels(name) }

func isLabels(name string) bool {
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || strings.ContainsFunc(label, func(r rune) bool { return r != '-' && !cmdline.IsName("_"+string(r)) }) {
			return false
		}
	}
	return name[0] != '-' && name[0] != '_'
}

// isDNSName reports whether a URL's host needs a record.
func isDNSName(host string) bool {
	_, err := netip.ParseAddr(host)
	return err != nil && !isLocal(host) && isLabels(plain(host))
}

// isLocal reports whether a URL's host means the same on every machine.
func isLocal(host string) bool {
	addr, err := netip.ParseAddr(host)
	return plain(host) == "localhost" || err == nil && (addr.IsLoopback() || addr.IsUnspecified())
}

// names returns the DNS names that mean this member.
func (m *member) names() []string {
	var names []string
	hosts := slices.Clone(m.aliases)
	for _, u := range m.urls(ownURLSettings()...) {
		hosts = append(hosts, u.Hostname())
	}
	for _, host := range hosts {
		if isDNSName(host) && !slices.Contains(names, plain(host)) {
			names = append(names, plain(host))
		}
	}
	return names
}

func (c *cluster) nameHosts() {
	taken := []string{zoneFile, tableFile, etcdconf.DefaultName}
	for i, m := range c.members {
		candidates := []string{m.host, m.name()}
		for _, name := range m.names() {
			label, _, _ := strings.Cut(name, ".")
			candidates = append(candidates, label)
		}
		for n := range len(c.members) + 1 {
			candidates = append(candidates, fmt.Sprint("n", i+1+n))
		}
		m.host = candidates[slices.IndexFunc(candidates, func(name string) bool {
			return isHostName(name) && !slices.Contains(taken, strings.ToLower(name))
		})]
		taken = append(taken, strings.ToLower(m.host))
	}
}

func (c *cluster) owner(addr netip.Addr) *member {
	if i := slices.IndexFunc(c.members, func(m *member) bool { return slices.Contains(m.addrs, addr) }); i >= 0 {
		return c.members[i]
	}
	return nil
}

// addressHosts gives each host the addresses that its files mention, or a free one.
func (c *cluster) addressHosts() {
	crowded := c.crowded()
	give := func(m *member, addrs []netip.Addr) {
		for _, addr := range addrs {
			if addr.IsGlobalUnicast() && addr.Zone() == "" && c.owner(addr.Unmap()) == nil && len(m.addrs) < 8 {
				m.addrs = append(m.addrs, addr.Unmap())
			}
		}
	}
	for _, m := range c.members {
		fixed := m.addrs
		m.addrs = nil
		give(m, fixed)
	}
	// What a member binds is surely its own. A record may be out of date, so it
	// counts only for a host that has no other address.
	for _, name := range []string{listenPeer, listenClient, "listen-client-http-urls", "listen-metrics-urls", advertisePeer, advertiseClient} {
		for _, m := range c.members {
			for _, u := range m.urls(name) {
				if !m.bridged() && (!isDNSName(u.Hostname()) || len(m.addrs) == 0) {
					give(m, c.resolve(m, u.Hostname()))
				}
			}
		}
	}
	for _, m := range c.members {
		for _, name := range m.aliases {
			if len(m.addrs) == 0 && !m.bridged() {
				give(m, c.zone.resolve(name))
			}
		}
	}
	for _, m := range c.members {
		if len(m.addrs) == 0 {
			m.addrs = []netip.Addr{c.freeAddr("10.0.0.11")}
			if !m.bridged() {
				m.notes.guess("its address")
			}
		}
	}
	c.spreadOut(crowded)
}

// freeAddr returns the first address from start on that no host and no record has.
func (c *cluster) freeAddr(start string) netip.Addr {
	addr := netip.MustParseAddr(start)
	for c.owner(addr) != nil || slices.ContainsFunc(c.zone.records, func(r fakedns.Record) bool { return r.Data == addr.String() }) ||
		slices.ContainsFunc(c.machines, func(mc *machine) bool { return slices.Contains(mc.addrs, addr) }) {
		addr = addr.Next()
	}
	return addr
}

// crowded returns the members that share a machine, on ports of their own.
func (c *cluster) crowded() []*member {
	return slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool {
		return !slices.ContainsFunc(c.members, func(o *member) bool { return sharesHost(m, o) })
	})
}

// sharesHost reports whether two members outside bridged containers advertise different ports of one host.
func sharesHost(m, o *member) bool {
	mine, others := m.urls(advertisePeer), o.urls(advertisePeer)
	if len(mine) == 0 || len(others) == 0 || m.bridged() || o.bridged() {
		return false
	}
	a, b := mine[0], others[0]
	return a.Port() != b.Port() && (a.Hostname() == b.Hostname() || isLocal(a.Hostname()) && isLocal(b.Hostname()))
}

// spreadOut moves members that share a machine to their own hosts, since a host
// runs one etcd. Their ports tell their URLs apart.
func (c *cluster) spreadOut(crowded []*member) {
	if len(crowded) == 0 {
		return
	}
	c.notes.guess("the members that shared a machine behave the same on one each; their URLs are changed to match")
	var everywhere []string
	for _, m := range crowded {
		var own []string
		for _, u := range m.urls(ownURLSettings()...) {
			if addr, err := netip.ParseAddr(u.Hostname()); u.Port() != "" && (err != nil || !addr.IsUnspecified()) {
				own = append(own, "//"+u.Host+",", "//"+net.JoinHostPort(m.addrs[0].String(), u.Port())+",")
				if u.Port() == m.urls(advertisePeer)[0].Port() {
					everywhere = append(everywhere, own[len(own)-2:]...)
				}
			}
		}
		m.replace(ownURLSettings(), own)
	}
	for _, m := range c.members {
		m.replace([]string{"initial-cluster"}, everywhere)
	}
	for _, row := range c.table {
		for i, u := range row.PeerURLs {
			row.PeerURLs[i] = replaceURLs(u, everywhere)
		}
	}
}

func (m *member) replace(names, pairs []string) {
	for _, name := range names {
		if s := m.find(name); s != nil {
			s.value = strings.Join(slices.Compact(strings.Split(replaceURLs(s.value, pairs), ",")), ",")
		}
	}
}

// replaceURLs applies pairs that end in a comma, so that 2380 does not match 23801.
func replaceURLs(list string, pairs []string) string {
	return strings.TrimSuffix(strings.NewReplacer(pairs...).Replace(list+","), ",")
}
