package importer

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

// A machine is the computer under some containers, which forwards their published ports.
type machine struct {
	host    string
	isOwn   bool // its host is no member's
	addrs   []netip.Addr
	names   []string
	members []*member
}

// target returns the container's port for the published one in a URL, or 0.
func (ct *container) target(u *url.URL) int {
	if i := slices.IndexFunc(ct.ports, func(p port) bool { return strconv.Itoa(p.published) == u.Port() }); i >= 0 {
		return ct.ports[i].target
	}
	return 0
}

// placeContainers decides, for each host in a container's URLs, whether it is the container or its machine.
func (c *cluster) placeContainers() {
	for _, m := range c.members {
		if !m.bridged() {
			continue
		}
		urls := m.urls(advertisePeer)
		for _, o := range c.members {
			for _, p := range o.initialCluster() {
				if p.name == m.name() {
					urls = append(urls, parseURLs(p.peerURLs)...)
				}
			}
		}
		found := &machine{}
		for _, u := range append(urls, m.urls(advertiseClient)...) {
			c.place(m, u, found)
		}
		for _, p := range m.container.ports {
			if p.bind.IsGlobalUnicast() {
				found.addrs = append(found.addrs, p.bind)
			}
		}
		c.moveIn(m, found)
	}
}

func (c *cluster) place(m *member, u *url.URL, found *machine) {
	host, ct := plain(u.Hostname()), m.container
	published, addrs := ct.target(u) != 0, c.resolve(m, host)
	isOthers := slices.ContainsFunc(c.members, func(o *member) bool {
		return o.callsItself(host) || slices.ContainsFunc(addrs, func(a netip.Addr) bool { return slices.Contains(o.addrs, a) }) ||
			slices.ContainsFunc(o.linked, func(l link) bool { return plain(l.alias) == host })
	})
	proxy := slices.IndexFunc(c.neighbours, func(n neighbour) bool { return hasName(n.names, host) })
	switch {
	case isLocal(host) || isOthers || len(addrs) == 0 && !isDNSName(host):
	case len(addrs) > 0 && len(m.addrs) == 0 && ct.mayGet(addrs[0], published):
		m.addrs = addrs[:1]
		m.notes.guess("its container gets the address %s, which nothing fixes", addrs[0])
	case len(addrs) > 0:
		found.addrs = append(found.addrs, addrs...)
	case proxy >= 0:
		m.guessedNames = append(m.guessedNames, host)
		m.notes.guess("the service %s passes connections on to it, on the same port", c.neighbours[proxy].service)
	case !published && ct.seesMore():
		m.guessedNames = append(m.guessedNames, host)
	case published || strings.Contains(host, "."):
		found.names = append(found.names, host)
	default:
		m.notes.guess("the name %s does not resolve, as no container has it on a network with DNS", host)
	}
}

// mayGet reports whether the runtime could give the container an address.
func (ct *container) mayGet(addr netip.Addr, published bool) bool {
	isGateway := addr.Is4() && addr.As4()[3] == 1
	return !isGateway && slices.ContainsFunc(ct.links, func(e endpoint) bool {
		inDefaultPools := netip.MustParsePrefix("172.16.0.0/12").Contains(addr) || netip.MustParsePrefix("10.88.0.0/15").Contains(addr)
		return e.holds(addr) || len(e.subnets) == 0 && !published && (e.open || inDefaultPools)
	})
}

// moveIn puts a member on the machine that has found's addresses or names, or else on that of its group.
func (c *cluster) moveIn(m *member, found *machine) {
	anonymous := func(mc *machine) bool { return len(mc.addrs)+len(mc.names) == 0 }
	i := slices.IndexFunc(c.machines, func(mc *machine) bool { return overlap(mc.addrs, found.addrs) || overlap(mc.names, found.names) })
	if i < 0 {
		i = slices.IndexFunc(c.machines, func(mc *machine) bool {
			return m.group != "" && mc.members[0].group == m.group && (anonymous(mc) || anonymous(found))
		})
	}
	if i < 0 {
		i, c.machines = len(c.machines), append(c.machines, &machine{})
	}
	mc := c.machines[i]
	for _, addr := range found.addrs {
		if len(mc.addrs) < 8 && !slices.ContainsFunc(c.machines, func(o *machine) bool { return slices.Contains(o.addrs, addr) }) {
			mc.addrs = append(mc.addrs, addr)
		}
	}
	mc.names = slices.Compact(slices.Sorted(slices.Values(append(mc.names, found.names...))))
	mc.members, m.machine = append(mc.members, m), mc
}

func overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(item T) bool { return slices.Contains(b, item) })
}

// hostMachines gives a host to each machine that has an address or a port. It follows addressHosts.
func (c *cluster) hostMachines() {
	c.machines = slices.DeleteFunc(c.machines, func(mc *machine) bool {
		return len(mc.addrs)+len(mc.names) == 0 && !slices.ContainsFunc(mc.members, func(m *member) bool { return len(m.container.ports) > 0 })
	})
	for i, mc := range c.machines {
		if at := slices.IndexFunc(mc.addrs, func(a netip.Addr) bool { return c.owner(a) != nil }); at >= 0 {
			mc.host = c.owner(mc.addrs[at]).host
			continue
		}
		mc.isOwn, mc.host = true, "machine"+map[bool]string{true: strconv.Itoa(i + 1)}[len(c.machines) > 1]
		for slices.ContainsFunc(c.members, func(m *member) bool { return strings.EqualFold(m.host, mc.host) }) {
			mc.host += "-0"
		}
		if len(mc.addrs) == 0 {
			mc.addrs = []netip.Addr{c.freeAddr("10.0.0.200")}
		}
	}
}

func (mc *machine) render(p *page) {
	p.WriteString("\n")
	p.comment("The machine under " + hostList(mc.members) + ", with the published ports.")
	if mc.isOwn {
		p.host(mc.host, mc.addrs)
	}
	for _, m := range mc.members {
		for _, published := range m.container.ports {
			words := []string{"forward"}
			switch bind := published.bind; {
			case m.obstacle != "", !m.listensOn(published.target) && !m.advertises(published.published):
				continue
			case bind.IsLoopback() || mc.isOwn && slices.Contains(mc.addrs, bind):
				words = append(words, "-bind="+bind.String())
			}
			p.command(append(words, fmt.Sprint(mc.host, ":", published.published), fmt.Sprint(m.host, ":", published.target))...)
		}
	}
}

// listeners returns the ports that the member's etcd binds.
func (m *member) listeners() (all []port) {
	for _, name := range []string{listenPeer, listenClient, "listen-client-http-urls", "listen-metrics-urls"} {
		usual := map[string]string{listenPeer: etcdconf.Peer.DefaultURL(), listenClient: etcdconf.Client.DefaultURL()}[name]
		for _, u := range parseURLs(strings.Split(cmp.Or(m.get(name), usual), ",")) {
			number, err := strconv.ParseUint(u.Port(), 10, 16)
			if err != nil || number == 0 {
				continue
			}
			p := port{published: int(number), target: int(number)}
			if addrs := parseAddrs(strings.Replace(plain(u.Hostname()), "localhost", "127.0.0.1", 1)); len(addrs) > 0 && !addrs[0].IsUnspecified() {
				p.bind = addrs[0]
			}
			all = append(all, p)
		}
	}
	return all
}

func (m *member) listensOn(number int) bool {
	return slices.ContainsFunc(m.listeners(), func(p port) bool { return p.target == number })
}

func (m *member) advertises(number int) bool {
	return slices.ContainsFunc(m.urls(advertisePeer, advertiseClient), func(u *url.URL) bool { return u.Port() == strconv.Itoa(number) })
}

// takes returns the ports that the member takes on its machine.
func (m *member) takes() []port {
	if m.bridged() {
		return m.container.ports
	}
	return m.listeners()
}

// clash returns a port that both lists take, or 0.
func clash(a, b []port) int {
	for _, p := range a {
		if slices.ContainsFunc(b, func(q port) bool {
			return p.published == q.published && (p.bind == q.bind || !p.bind.IsValid() || !q.bind.IsValid())
		}) {
			return p.published
		}
	}
	return 0
}

// together reports whether the files show two members to be on one machine.
func together(a, b *member) bool {
	site := func(m *member) string {
		if urls := m.urls(advertisePeer); len(urls) > 0 && !isLocal(urls[0].Hostname()) && !m.bridged() {
			return plain(urls[0].Hostname())
		}
		return ""
	}
	switch {
	case a.from == nil || b.from == nil:
		return false
	case a.bridged() && b.bridged():
		return a.machine == b.machine
	case a.group != "" && a.group == b.group:
		return site(a) == site(b) || site(a) == "" || site(b) == ""
	}
	// Separate files may be alternatives, or the same mistake on two machines.
	return a.from.path == b.from.path && sharesHost(a, b)
}

// findClashes keeps the mistakes of members that take one port or one directory of a machine.
func (c *cluster) findClashes() {
	for i, m := range c.members {
		for _, n := range c.neighbours {
			if number := clash(n.ports, m.takes()); number != 0 && n.group == m.group {
				m.stop("the service %s publishes port %d of the machine too; give one of them another", n.service, number)
			}
		}
		for _, first := range c.members[:i] {
			if first.obstacle != "" {
				continue
			}
			number := clash(first.takes(), m.takes())
			if !together(first, m) {
				if number != 0 && m.container != nil && m.container.hostNet && m.group != "" && m.group == first.group {
					m.notes.guess("it runs on another machine than %s, as both take port %d there", first.host, number)
				}
				continue
			}
			switch {
			case number != 0 && m.bridged():
				m.stop("%s has port %d of the machine already; publish another", first.host, number)
			case number != 0 && m.portTaken.holder == nil:
				m.portTaken = takenPort{first, number}
			}
			if dir := m.outside(m.dataDir()); dir != "" && dir == first.outside(first.dataDir()) {
				m.stop("%s has the same data directory, %s, and keeps it locked; give each member its own", first.host, dir)
			}
		}
	}
}

// A takenPort is a port that a member wants, and that another on its machine has.
type takenPort struct {
	holder *member
	number int
}

// renderClashes lets the members that come second find their ports in use.
func (c *cluster) renderClashes(p *page) {
	for _, m := range c.members {
		if taken := m.portTaken; taken.holder != nil {
			p.guess(m.host, fmt.Sprintf("%s runs on the same machine as %s, and binds port %d first", taken.holder.host, m.host, taken.number))
			p.command("forward", fmt.Sprint(m.host, ":", taken.number), fmt.Sprint(taken.holder.host, ":", taken.number))
		}
	}
}
