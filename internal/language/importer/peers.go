package importer

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/reports"
)

// inSRV is where a member is mentioned by its address alone.
const inSRV = "the SRV records"

func (c *cluster) readTables() error {
	tables := c.ofKind(kindTable)
	for i, s := range tables {
		want, err := reports.ParseTable([]byte(s.text))
		if mistake := new(reports.TableError); errors.As(err, &mistake) {
			return fmt.Errorf("%s:%d: %s", s.path, mistake.Line, mistake.Reason)
		} else if err != nil {
			return err
		}
		if c.table = want.Table(); i < len(tables)-1 {
			c.notes.leftOut("%s, because a later member table replaces it", s.path)
		}
	}
	for _, row := range c.table {
		for _, urls := range [][]string{row.PeerURLs, row.ClientURLs} {
			// A comma in a password would have cut its URL in two, which ParseTable refuses.
			for i := range urls {
				urls[i] = withoutUserinfo(urls[i])
			}
		}
	}
	return nil
}

// dropRepeats keeps one of the members that two files describe, such as a unit and
// the output of ps.
func (c *cluster) dropRepeats() {
	var kept []*member
	for _, m := range c.members {
		if i := slices.IndexFunc(kept, func(o *member) bool {
			return o.name() == m.name() && o.get(advertisePeer) == m.get(advertisePeer) && (m.host == "" || o.host == "" || m.host == o.host) &&
				(m.group == "" || m.group != o.group)
		}); i >= 0 {
			c.notes.leftOut("%s, which describes the same member as %s", m.origin, kept[i].origin)
		} else {
			kept = append(kept, m)
		}
	}
	c.members = kept
}

// memberFor returns the member that others mean by p, or nil. A wrong name or a
// wrong URL is a mistake to reproduce, not another member.
func (c *cluster) memberFor(p peer) *member {
	urls := parseURLs(p.peerURLs)
	for _, is := range []func(*member) bool{
		func(m *member) bool {
			for _, own := range m.urls(advertisePeer) {
				for _, u := range urls {
					if own.Port() == u.Port() && (p.name == m.name() || !isLocal(own.Hostname()) || !m.bridged()) && (plain(own.Hostname()) == plain(u.Hostname()) ||
						slices.ContainsFunc(c.zone.resolve(u.Hostname()), func(a netip.Addr) bool { return slices.Contains(c.zone.resolve(own.Hostname()), a) })) {
						return true
					}
				}
			}
			return false
		},
		func(m *member) bool { return p.name == m.name() },
	} {
		if i := slices.IndexFunc(c.members, is); i >= 0 {
			return c.members[i]
		}
	}
	return nil
}

// addPeers makes the members that are only mentioned.
func (c *cluster) addPeers() {
	described := slices.Clone(c.members)
	for _, m := range described {
		for _, p := range m.initialCluster() {
			c.mention(p, m, "--initial-cluster")
		}
	}
	for _, row := range c.table {
		var model *member
		if len(described) > 0 {
			model = described[0]
		}
		if m := c.mention(peer{row.Name, row.PeerURLs, row.ClientURLs}, model, "the member table"); m != nil {
			m.learner = row.Learner
		}
	}
	for _, m := range described {
		peers := c.zone.srvPeers(m)
		// SRV targets without address records can only be matched up by their order.
		unlisted := slices.DeleteFunc(slices.Clone(c.members), func(o *member) bool {
			return slices.ContainsFunc(peers, func(p peer) bool { return c.memberFor(p) == o || slices.Contains(o.aliases, targetOf(p)) })
		})
		for _, p := range peers {
			o := c.memberFor(p)
			switch {
			case slices.ContainsFunc(c.members, func(o *member) bool { return slices.Contains(o.aliases, targetOf(p)) }):
				continue
			case o == nil && len(unlisted) > 0 && len(c.zone.resolve(targetOf(p))) == 0:
				o, unlisted = unlisted[0], unlisted[1:]
			case o == nil:
				o = c.mention(p, m, inSRV)
			}
			if o != nil {
				o.aliases = append(slices.Clip(o.aliases), targetOf(p))
			}
		}
	}
	if len(c.members) == 0 {
		c.addFromZone()
	}
}

func targetOf(p peer) string {
	if urls := parseURLs(p.peerURLs); len(urls) > 0 {
		return plain(urls[0].Hostname())
	}
	return ""
}

// addFromZone makes a cluster of SRV records alone.
func (c *cluster) addFromZone() {
	for _, set := range [][2]string{{"_etcd-server._tcp.", "http"}, {"_etcd-server-ssl._tcp.", "https"}} {
		for _, r := range c.zone.records {
			domain, ok := strings.CutPrefix(r.Name, set[0])
			if !ok || len(c.members) > 0 {
				continue
			}
			model := &member{}
			model.set("discovery-srv", domain)
			model.set(advertisePeer, set[1]+"://localhost:2380")
			for _, p := range c.zone.srvPeers(model) {
				if m := c.mention(p, nil, inSRV); m != nil {
					m.set("discovery-srv", domain)
				}
			}
		}
	}
}

// mention returns the member that p means. If there is none, it makes one like
// model, or a plain one.
func (c *cluster) mention(p peer, model *member, where string) *member {
	if m := c.memberFor(p); m != nil {
		// Others may know it by a name that it does not use itself.
		if where != inSRV && !m.bridged() && len(m.urls(advertisePeer)) > 0 && !isDNSName(m.urls(advertisePeer)[0].Hostname()) {
			m.aliases = append(slices.Clip(m.aliases), targetOf(p))
		}
		return m
	}
	if len(p.peerURLs) == 0 && isHostName(p.name) {
		p.peerURLs = []string{"http://" + p.name + ":2380"}
	}
	urls := parseURLs(p.peerURLs)
	if len(urls) == 0 || len(c.members) > maxMembers || c.cannotExist(p, model) {
		return nil
	}
	m := &member{}
	if model != nil && len(model.urls(advertisePeer)) > 0 {
		m = c.imitate(model, urls[0].Hostname(), urls[0].Port(), where == inSRV)
		m.notes.guess("it is configured like %s", model.name())
	} else {
		if len(p.clientURLs) == 0 {
			p.clientURLs = []string{urls[0].Scheme + "://" + net.JoinHostPort(urls[0].Hostname(), "2379")}
		}
		m.configurePlainly(p)
		m.notes.guess("its flags, apart from its name and what it advertises")
	}
	for n := len(c.members) + 1; p.name == "" || c.memberFor(peer{name: p.name}) != nil; n++ {
		p.name = fmt.Sprint("n", n)
	}
	m.origin = where
	m.set("name", p.name)
	if where != inSRV {
		m.set(advertisePeer, strings.Join(p.peerURLs, ","))
	}
	if len(p.clientURLs) > 0 {
		m.set(advertiseClient, strings.Join(p.clientURLs, ","))
	}
	c.members = append(c.members, m)
	return m
}

func (m *member) configurePlainly(p peer) {
	m.set("name", p.name)
	m.set("data-dir", "/var/lib/etcd")
	for _, port := range []struct {
		urls                      []string
		advertise, listen, prefix string
	}{{p.peerURLs, advertisePeer, listenPeer, "peer-"}, {p.clientURLs, advertiseClient, listenClient, ""}} {
		var listen []string
		for _, u := range parseURLs(port.urls) {
			if everywhere := u.Scheme + "://0.0.0.0:" + u.Port(); !slices.Contains(listen, everywhere) {
				listen = append(listen, everywhere)
			}
		}
		m.set(port.advertise, strings.Join(port.urls, ","))
		m.set(port.listen, strings.Join(listen, ","))
		if strings.Contains(m.get(port.listen), "https:") {
			for _, file := range []string{"cert-file", "key-file", "trusted-ca-file"} {
				m.set(port.prefix+file, omitted)
			}
		}
	}
}

// imitate returns a member like model whose peers reach it at host and port. With
// asModel, it advertises an address in place of that name if model does.
func (c *cluster) imitate(model *member, host, port string, asModel bool) *member {
	m := model.clone()
	m.from, m.host, m.addrs, m.aliases, m.notes = nil, "", nil, nil, nil
	m.container, m.linked, m.runNames, m.group, m.obstacle, m.waitsFor, m.awaited = nil, nil, nil, "", "", nil, false
	peerURL := model.urls(advertisePeer)[0]
	inside := peerURL.Port() // the port behind a published one
	if model.bridged() && model.container.target(peerURL) != 0 {
		inside = strconv.Itoa(model.container.target(peerURL))
	}
	addr := "0.0.0.0"
	if addrs := c.zone.resolve(host); len(addrs) > 0 {
		addr = addrs[0].String()
	}
	for _, name := range ownURLSettings() {
		var texts []string
		for _, u := range model.urls(name) {
			h, p := u.Hostname(), u.Port()
			switch listens := strings.HasPrefix(name, "listen-"); {
			case isLocal(h):
			case !isDNSName(h) && (listens || addr != "0.0.0.0" && (asModel || h != peerURL.Hostname())):
				h = addr
			default:
				h = host
			}
			if p == peerURL.Port() || p == inside {
				p = port
			}
			if u.Host = net.JoinHostPort(h, p); !slices.Contains(texts, u.String()) {
				texts = append(texts, u.String())
			}
		}
		// A listener on all addresses leaves no room for another on its port.
		if i := slices.IndexFunc(texts, func(text string) bool { return strings.Contains(text, "//0.0.0.0:") }); i >= 0 && addr == "0.0.0.0" {
			texts = texts[i : i+1]
		}
		if len(texts) > 0 {
			m.set(name, strings.Join(texts, ","))
		}
	}
	return m
}
