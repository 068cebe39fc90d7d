package provision

import (
	"cmp"
	"net"
	"net/netip"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/pki"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A Style is what the members of a cluster have in common.
type Style struct {
	domain       string // "" if members get no records
	srv          bool
	client, peer portStyle
}

// PeerURL returns the URL that a member of this style has on h.
func (st Style) PeerURL(h *supervise.Host) string {
	return st.peer.url(h.Name, h.Addrs()[0], st.domain, "2380")
}

// StyleOf returns how the member of a run is set up.
func (p *Provisioner) StyleOf(r *supervise.Run) Style {
	cfg, st := r.Config(), Style{domain: p.Domain(r.Host)}
	read := func(port etcdconf.Port) (ps portStyle) {
		for _, u := range cfg.AdvertisedURLs(port) {
			_, err := netip.ParseAddr(u.Hostname())
			_, domain, dotted := strings.Cut(strings.TrimSuffix(u.Hostname(), "."), ".")
			ps = portStyle{
				tls:    u.Scheme == "https",
				auto:   cfg.Get(port.TLSFlag("cert-file")) == "",
				verify: cfg.Get(port.TLSFlag("trusted-ca-file")) != "",
				names:  err != nil && dotted && !etcdconf.IsLoopback(u),
			}
			if ps.names {
				st.domain = cmp.Or(st.domain, domain)
			}
		}
		return ps
	}
	st.peer, st.client = read(etcdconf.Peer), read(etcdconf.Client)
	if domain := cfg.Get("discovery-srv"); domain != "" {
		st.srv, st.domain = true, strings.TrimSuffix(domain, ".")
	}
	return st
}

type portStyle struct {
	tls    bool
	auto   bool // etcd makes its own certificate
	verify bool // against pki.CAFile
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
		return p.scheme() + net.JoinHostPort(FullName(name, domain), port)
	}
	return p.scheme() + net.JoinHostPort(addr.String(), port)
}

// FullName returns a host's name in a domain.
func FullName(name, domain string) string {
	if domain == "" || strings.HasSuffix(name, "."+domain) {
		return name
	}
	return name + "." + domain
}

func (p portStyle) needsCert() bool { return p.tls && !p.auto }

// secure adds the TLS flags of a port that l lacks.
func (p portStyle) secure(l *etcdconf.Launch, port etcdconf.Port) {
	switch {
	case !p.tls:
	case p.auto:
		l.SetDefault(port.TLSFlag("auto-tls"), "true")
	default:
		l.SetDefault(port.TLSFlag("cert-file"), pki.CertFile)
		l.SetDefault(port.TLSFlag("key-file"), pki.KeyFile)
		if p.verify {
			l.SetDefault(port.TLSFlag("trusted-ca-file"), pki.CAFile)
			l.SetDefault(port.TLSFlag("client-cert-auth"), "true")
		}
	}
}
