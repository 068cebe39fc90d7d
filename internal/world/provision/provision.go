// Package provision sets hosts up as an installer would: with flags, certificates and
// DNS records that work. It only writes configuration. It starts nothing, and asks etcd nothing.
package provision

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/infra"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

const defaultDomain = "example.test"

// A Provisioner is safe for concurrent use.
type Provisioner struct {
	sv    *supervise.Supervisor
	infra *infra.Infra

	domains supervise.PerHost[string] // under which its records were published; "" if they never were
	issuers supervise.PerHost[string] // the authority of its certificate
	copies  supervise.PerHost[copies]

	mu           sync.Mutex
	latestDomain string // of the latest cluster
}

// New returns a provisioner that has set up nothing.
func New(sv *supervise.Supervisor, in *infra.Infra) *Provisioner {
	return &Provisioner{sv: sv, infra: in, latestDomain: defaultDomain}
}

// Domain returns the domain under which a host's records were published, or "".
func (p *Provisioner) Domain(h *supervise.Host) string { return p.domains.Get(h) }

// ClusterOptions choose how the members of a new cluster find and trust each other.
type ClusterOptions struct {
	TLS    bool
	Names  bool
	SRV    bool
	Domain string
	Addrs  map[string]netip.Addr
}

// Cluster makes hosts with a working configuration for one new cluster, and their
// DNS records. A bare host that exists keeps its address.
func (p *Provisioner) Cluster(opts ClusterOptions, hosts ...string) error {
	domain := strings.TrimSuffix(cmp.Or(opts.Domain, defaultDomain), ".")
	if slices.ContainsFunc(strings.Split(domain, "."), func(label string) bool { return !supervise.ValidName(label) }) {
		return outcome.Badf("%q is not a domain; want one such as example.test", opts.Domain)
	}
	if err := p.addHosts(hosts, opts.Addrs); err != nil {
		return err
	}
	p.mu.Lock()
	p.latestDomain = domain
	p.mu.Unlock()

	port := portStyle{tls: opts.TLS, verify: opts.TLS, names: opts.Names || opts.SRV}
	style := Style{domain: domain, srv: opts.SRV, client: port, peer: port}
	var peers []string
	err := p.sv.EachService(hosts, func(s *supervise.Service) error {
		peers = append(peers, s.Host.Name+"="+style.PeerURL(s.Host))
		return p.equip(s, style)
	})
	if err != nil {
		return err
	}
	if opts.TLS {
		if err := p.Cert(CertOptions{}, hosts...); err != nil {
			return err
		}
		if err := p.Trust(TrustOptions{}, hosts...); err != nil {
			return err
		}
	}
	return p.sv.Configure(hosts, func(l *etcdconf.Launch) {
		if opts.SRV {
			l.Set("discovery-srv", domain)
		} else {
			l.Set("initial-cluster", strings.Join(peers, ","))
		}
		l.Set("initial-cluster-state", "new")
	})
}

func (p *Provisioner) addHosts(names []string, addrs map[string]netip.Addr) error {
	taken := slices.Collect(maps.Values(addrs))
	next := netip.AddrFrom4([4]byte{10, 0, 0, 11})
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return outcome.Badf("the cluster names %s twice", name)
		}
		addr, found := addrs[name]
		if h, err := p.sv.Host(name); err == nil && !found && p.Domain(h) == "" {
			continue
		}
		for !found {
			addr, next = next, next.Next()
			found = p.infra.IsFree(addr) && !slices.Contains(taken, addr)
		}
		if err := p.infra.AddHost(name, addr); err != nil {
			return err
		}
	}
	return nil
}

// equip gives a host the flags that it lacks to be a member, and its records.
func (p *Provisioner) equip(s *supervise.Service, st Style) error {
	h := s.Host
	addr, everywhere := h.Addrs()[0], "0.0.0.0"
	if addr.Is6() {
		everywhere = "[::]"
	}
	err := s.Reconfigure(func(l *etcdconf.Launch) {
		l.SetDefault("name", h.Name)
		l.SetDefault("data-dir", "/var/lib/etcd")
		l.SetDefault("listen-client-urls", st.client.scheme()+everywhere+":2379")
		l.SetDefault("listen-peer-urls", st.peer.scheme()+everywhere+":2380")
		l.SetDefault("advertise-client-urls", st.client.url(h.Name, addr, st.domain, "2379"))
		l.SetDefault("initial-advertise-peer-urls", st.peer.url(h.Name, addr, st.domain, "2380"))
		st.client.secure(l, etcdconf.Client)
		st.peer.secure(l, etcdconf.Peer)
	})
	if err != nil || p.Domain(h) != "" || st.domain == "" {
		return err
	}
	p.domains.Set(h, st.domain)
	return p.publish(h, st)
}
