package traffic

import (
	"crypto/tls"
	"net/netip"
	"slices"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A member is one that clients connect to.
type member struct {
	service  *supervise.Service
	endpoint string // as it advertises
	local    bool   // only its own host can reach that
	cert     *tls.Certificate
}

// findHosts takes the members that run or are set up to, and the hosts of the clients.
func (l *load) findHosts(on []string) (err error) {
	for _, h := range l.sv.Hosts() {
		s := h.Member()
		cfg := s.Config()
		urls := cfg.AdvertisedURLs(etcdconf.Client)
		if len(urls) == 0 || s.Live() == nil && !cfg.NamesPeers() {
			continue
		}
		m := member{service: s, endpoint: urls[0].String(), local: isLocal(urls[0].Hostname())}
		if urls[0].Scheme == "https" {
			m.cert = l.certOf(h, cfg)
		}
		l.members, l.hosts = append(l.members, m), append(l.hosts, h)
	}
	if len(l.members) == 0 {
		return outcome.Badf("there is no member for the load to ask; make some with \"cluster\"")
	}
	if len(on) > 0 {
		if l.hosts, err = l.sv.HostsNamed(on); err != nil {
			return err
		}
	}
	for _, h := range l.hosts {
		if len(l.reachableFrom(h)) == 0 {
			return outcome.Badf("the members advertise only addresses of their own hosts, so clients on %s cannot reach them; set --advertise-client-urls, or drop -on", h.Name)
		}
	}
	return nil
}

func isLocal(hostname string) bool {
	addr, err := netip.ParseAddr(hostname)
	return hostname == "localhost" || err == nil && (addr.IsLoopback() || addr.IsUnspecified())
}

// certOf returns the certificate that a client on the member's host would show, which may be empty.
func (l *load) certOf(h *supervise.Host, cfg etcdconf.Config) *tls.Certificate {
	// A file that cannot be read makes no pair.
	cert, _ := l.sv.Files.ReadFile(h.File(cfg.Dir, cfg.Get("cert-file")))
	key, _ := l.sv.Files.ReadFile(h.File(cfg.Dir, cfg.Get("key-file")))
	pair, _ := tls.X509KeyPair(cert, key)
	return &pair
}

// reachableFrom returns the members that a client on h can be pointed at, its own first.
func (l *load) reachableFrom(h *supervise.Host) []member {
	members := slices.DeleteFunc(slices.Clone(l.members), func(m member) bool { return m.local && m.service.Host != h })
	own := slices.IndexFunc(members, func(m member) bool { return m.service.Host == h })
	if own < 0 && len(members) > 0 {
		own = slices.Index(l.hosts, h) % len(members)
	}
	return append(members[max(own, 0):], members[:max(own, 0)]...)
}
