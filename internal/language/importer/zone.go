package importer

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/fakedns"
)

// A zone is what is known about names.
type zone struct {
	records  []fakedns.Record
	complete []string // domains whose records were all given
	absent   []string // names for which dig got NXDOMAIN
	guessed  []fakedns.Record
	hosts    []hostsEntry
}

// A hostsEntry is a line of a hosts file.
type hostsEntry struct {
	root  string // the host's tree; "*" for every host
	addr  netip.Addr
	names []string
}

func (c *cluster) readZones() error {
	denial := regexp.MustCompile(`status: NXDOMAIN(?s:.*?)QUESTION SECTION:\s*;(\S+)`)
	origin := regexp.MustCompile(`(?im)^\s*\$ORIGIN\s+(\S+)`)
	// A server checks that the records can stand together.
	held := fakedns.New(fakedns.Options{})
	for _, s := range c.ofKind(kindZone) {
		denials := denial.FindAllStringSubmatch(s.text, -1)
		for _, m := range denials {
			c.zone.absent = append(c.zone.absent, plain(m[1]))
		}
		records, err := fakedns.ParseZone(s.path, []byte(s.text))
		if empty := new(fakedns.ParseError); err != nil && (denials == nil || !errors.As(err, &empty) || !strings.HasPrefix(empty.Reason, "no records")) {
			return err
		}
		if m := origin.FindStringSubmatch(s.text); m != nil {
			c.zone.complete = append(c.zone.complete, plain(m[1]))
		}
		for _, r := range records {
			switch r.Type {
			case "A", "AAAA", "CNAME", "SRV", "PTR":
				if err := held.Add(r); err != nil {
					return fmt.Errorf("%s: %w", s.path, err)
				}
			case "SOA":
				if !strings.Contains(s.text, ";; ") { // dig shows one with every empty answer
					c.zone.complete = append(c.zone.complete, r.Name)
				}
			default:
				c.notes.leftOut("%s records, which etcd does not ask for", r.Type)
			}
		}
	}
	for _, e := range held.Entries() {
		c.zone.records = append(c.zone.records, e.Record)
	}
	for _, s := range c.ofKind(kindHosts) {
		c.zone.readHosts(s)
	}
	return nil
}

func (z *zone) readHosts(s *source) {
	root, ok := treeRoot(s.path)
	if !ok {
		root = "*"
	}
	for line := range strings.Lines(s.text) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 1 {
			// An Ansible inventory has the same name, and passwords after its addresses.
			if addr, err := netip.ParseAddr(words[0]); err == nil && !slices.ContainsFunc(words[1:], func(name string) bool { return !isLabels(plain(name)) }) {
				z.hosts = append(z.hosts, hostsEntry{root, addr, words[1:]})
			}
		}
	}
}

func plain(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

func (z *zone) data(name string, types ...string) []string {
	var data []string
	for _, records := range [][]fakedns.Record{z.records, z.guessed} {
		for _, r := range records {
			if r.Name == name && slices.Contains(types, r.Type) {
				data = append(data, r.Data)
			}
		}
	}
	return data
}

// final follows the aliases of a name.
func (z *zone) final(name string) string {
	name = plain(name)
	for range 8 {
		if alias := z.data(name, "CNAME"); len(alias) > 0 {
			name = plain(alias[0])
		}
	}
	return name
}

// resolve returns the addresses of a name or a literal that a host could have.
func (z *zone) resolve(host string) []netip.Addr {
	texts := append(z.data(z.final(host), "A", "AAAA"), host)
	for _, e := range z.hosts {
		if slices.ContainsFunc(e.names, func(name string) bool { return plain(name) == plain(host) }) {
			texts = append(texts, e.addr.String())
		}
	}
	var addrs []netip.Addr
	for _, text := range texts {
		if addr, err := netip.ParseAddr(text); err == nil && addr.Unmap().IsGlobalUnicast() && addr.Zone() == "" {
			addrs = append(addrs, addr.Unmap())
		}
	}
	return addrs
}

// closed reports whether the files say that a name has no more records than they show.
func (z *zone) closed(name string) bool {
	return slices.Contains(z.absent, name) || slices.ContainsFunc(z.complete, func(domain string) bool { return strings.HasSuffix("."+name, "."+domain) })
}

// srvName returns the name that a member looks up to find its peers, or "".
func (m *member) srvName(scheme string) string {
	domain := plain(m.get("discovery-srv"))
	if !isDNSName(domain) {
		return ""
	}
	service := "_etcd-server"
	if scheme == "https" {
		service += "-ssl"
	}
	if suffix := plain(m.get("discovery-srv-name")); isHostName(suffix) {
		service += "-" + suffix
	}
	return service + "._tcp." + domain
}

// srvPeers returns the members that the given SRV records list, those of the
// member's own scheme first.
func (z *zone) srvPeers(m *member) []peer {
	var peers []peer
	for _, scheme := range []string{m.scheme(), "http", "https"} {
		for _, data := range z.data(m.srvName(scheme), "SRV") {
			fields := strings.Fields(data)
			target := plain(fields[3])
			label, _, _ := strings.Cut(target, ".")
			p := peer{name: label, peerURLs: []string{m.scheme() + "://" + target + ":" + fields[2]}}
			if len(peers) <= maxMembers && !slices.ContainsFunc(peers, func(o peer) bool { return o.peerURLs[0] == p.peerURLs[0] }) {
				peers = append(peers, p)
			}
		}
	}
	return peers
}

func (m *member) scheme() string {
	if urls := m.urls(advertisePeer); len(urls) > 0 {
		return urls[0].Scheme
	}
	return "http"
}

// addRecords guesses the records that the members need and the files leave open.
func (c *cluster) addRecords() {
	z := &c.zone
	guess := func(name, rtype, data string) {
		if r, err := fakedns.ParseRecord(name + " " + rtype + " " + data); err == nil && !slices.Contains(z.guessed, r) {
			z.guessed = append(z.guessed, r)
		}
	}
	given := zone{records: z.records, hosts: z.hosts}
	publish := func(addr netip.Addr, name string) {
		if name = z.final(name); isDNSName(name) && len(given.resolve(name)) == 0 && !z.closed(name) && len(z.data(name, "CNAME")) == 0 {
			guess(name, recordType(addr), addr.String())
		}
	}
	for _, mc := range c.machines {
		for _, name := range mc.names {
			publish(mc.addrs[0], name)
		}
	}
	for _, m := range c.members {
		names := m.names()
		if m.bridged() { // the runtime resolves the others
			names = m.guessedNames
		}
		for _, name := range names {
			publish(m.addrs[0], name)
		}
		srv, urls := m.srvName(m.scheme()), m.urls(advertisePeer)
		if srv == "" || len(urls) == 0 || len(given.srvPeers(m)) > 0 || z.closed(srv) {
			continue
		}
		target := plain(urls[0].Hostname())
		if !isDNSName(target) {
			target = plain(m.host + "." + m.get("discovery-srv"))
			m.aliases = append(slices.Clip(m.aliases), target)
			publish(m.addrs[0], target)
		}
		guess(srv, "SRV", "0 0 "+urls[0].Port()+" "+target)
	}
}
