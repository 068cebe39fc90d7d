package world

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"
)

const defaultDomain = "example.test"

// ClusterOptions choose how the members of a new cluster find and trust each other.
type ClusterOptions struct {
	TLS    bool                  // mutual TLS on both ports
	Names  bool                  // URLs hold names in place of addresses
	SRV    bool                  // discovery by SRV records; implies Names
	Domain string                // example.test if empty
	Addrs  map[string]netip.Addr // by host; the others take the free addresses from 10.0.0.11 on
}

// Cluster makes hosts with a working configuration for one new cluster, and their
// DNS records. It starts nothing. A bare host that exists keeps its address.
func (w *World) Cluster(opts ClusterOptions, hosts ...string) error {
	domain := strings.TrimSuffix(cmp.Or(opts.Domain, defaultDomain), ".")
	if slices.ContainsFunc(strings.Split(domain, "."), func(label string) bool { return !validName(label) }) {
		return badf("%q is not a domain; want one such as example.test", opts.Domain)
	}
	if err := w.addClusterHosts(hosts, opts.Addrs); err != nil {
		return err
	}
	w.mu.Lock()
	w.domain = domain
	w.mu.Unlock()

	side := portStyle{tls: opts.TLS, verify: opts.TLS, names: opts.Names || opts.SRV}
	style := style{domain: domain, srv: opts.SRV, client: side, peer: side}
	var peers []string
	err := w.eachService(hosts, func(s *service) error {
		peers = append(peers, s.host.name+"="+style.peer.url(s.host.name, w.addrs(s.host)[0], domain, "2380"))
		return w.equip(s, style)
	})
	if err == nil && opts.TLS {
		if err = w.Cert(CertOptions{}, hosts...); err == nil {
			err = w.Trust(TrustOptions{}, hosts...)
		}
	}
	if err != nil {
		return err
	}
	return w.configure(hosts, func(s *service) {
		if opts.SRV {
			s.set("discovery-srv", domain)
		} else {
			s.set("initial-cluster", strings.Join(peers, ","))
		}
		s.set("initial-cluster-state", "new")
	})
}

func (w *World) addClusterHosts(names []string, addrs map[string]netip.Addr) error {
	taken := slices.Collect(maps.Values(addrs))
	next := netip.AddrFrom4([4]byte{10, 0, 0, 11})
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return badf("the cluster names %s twice", name)
		}
		addr, given := addrs[name]
		if h, err := w.host(name); err == nil && !given && w.domainOf(h) == "" {
			continue
		}
		for !given {
			addr, next = next, next.Next()
			given = w.hostAt(addr) == "" && addr != w.dnsServer() && !slices.Contains(taken, addr)
		}
		if err := w.AddHost(name, addr); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) domainOf(h *host) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return h.domain
}

// style is what the members of a cluster have in common.
type style struct {
	domain       string // "" if members get no records
	srv          bool
	client, peer portStyle
}

type portStyle struct {
	tls    bool
	auto   bool // etcd makes its own certificate
	verify bool // against /etc/etcd/ca.crt
	names  bool
}

func (p portStyle) scheme() string {
	if p.tls {
		return "https://"
	}
	return "http://"
}

func (p portStyle) url(name string, addr netip.Addr, domain, port string) string {
	if p.names {
		return p.scheme() + net.JoinHostPort(fullName(name, domain), port)
	}
	return p.scheme() + net.JoinHostPort(addr.String(), port)
}

func fullName(name, domain string) string {
	if domain == "" || strings.HasSuffix(name, "."+domain) {
		return name
	}
	return name + "." + domain
}

// equip gives a host the flags that it lacks to be a member, and its records.
func (w *World) equip(s *service, st style) error {
	h := s.host
	w.mu.Lock()
	addr, everywhere := h.addrs[0], "0.0.0.0"
	if addr.Is6() {
		everywhere = "[::]"
	}
	s.setDefault("name", h.name)
	s.setDefault("data-dir", "/var/lib/etcd")
	s.setDefault("listen-client-urls", st.client.scheme()+everywhere+":2379")
	s.setDefault("listen-peer-urls", st.peer.scheme()+everywhere+":2380")
	s.setDefault("advertise-client-urls", st.client.url(h.name, addr, st.domain, "2379"))
	s.setDefault("initial-advertise-peer-urls", st.peer.url(h.name, addr, st.domain, "2380"))
	s.secure("", st.client)
	s.secure("peer-", st.peer)
	publish := h.domain == "" && st.domain != ""
	if publish {
		h.domain = st.domain
	}
	w.mu.Unlock()
	if publish {
		return w.publish(h, st)
	}
	return nil
}

func (l *launch) secure(prefix string, p portStyle) {
	switch {
	case !p.tls:
	case p.auto:
		l.setDefault(prefix+"auto-tls", "true")
	default:
		l.setDefault(prefix+"cert-file", certFile)
		l.setDefault(prefix+"key-file", keyFile)
		if p.verify {
			l.setDefault(prefix+"trusted-ca-file", caFile)
			l.setDefault(prefix+"client-cert-auth", "true")
		}
	}
}

func (w *World) publish(h *host, st style) error {
	var records []string
	name := fullName(h.name, st.domain)
	for _, addr := range w.addrs(h) {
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
		if err := w.AddRecord(record); err != nil {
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
