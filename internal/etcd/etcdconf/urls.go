package etcdconf

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// A Port is one of the two services of a member.
type Port int

// The ports.
const (
	Client Port = iota
	Peer
)

func (p Port) String() string { return [...]string{Client: "client", Peer: "peer"}[p] }

// ListenFlag names the flag that says where the port is bound.
func (p Port) ListenFlag() string { return "listen-" + p.String() + "-urls" }

// AdvertiseFlag names the flag that says where others are to reach the port.
func (p Port) AdvertiseFlag() string {
	return [...]string{Client: "advertise-client-urls", Peer: "initial-advertise-peer-urls"}[p]
}

// TLSFlag names one of the port's TLS flags, given the client's: "cert-file" is
// "peer-cert-file" for the peer port.
func (p Port) TLSFlag(flag string) string { return [...]string{Client: "", Peer: "peer-"}[p] + flag }

// DefaultURL is where the port is bound and advertised unless a flag says otherwise.
func (p Port) DefaultURL() string {
	return [...]string{Client: "http://localhost:2379", Peer: "http://localhost:2380"}[p]
}

// ListenURLs returns where the port is bound.
func (c Config) ListenURLs(p Port) []*url.URL {
	return ParseURLs(cmp.Or(c.Get(p.ListenFlag()), p.DefaultURL()))
}

// AdvertisedURLs returns where others are told to reach the port.
func (c Config) AdvertisedURLs(p Port) []*url.URL {
	return ParseURLs(cmp.Or(c.Get(p.AdvertiseFlag()), p.DefaultURL()))
}

// ParseURLs reads a list with commas. It leaves out Unix sockets, and what etcd will refuse by itself.
func ParseURLs(list string) []*url.URL {
	var urls []*url.URL
	for text := range strings.SplitSeq(list, ",") {
		u, err := url.Parse(strings.TrimSpace(text))
		if err == nil && (u.Scheme == "http" || u.Scheme == "https") {
			urls = append(urls, u)
		}
	}
	return urls
}

// IsLoopback reports whether only its own host can reach a URL.
func IsLoopback(u *url.URL) bool {
	addr, err := netip.ParseAddr(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || err == nil && addr.IsLoopback()
}

// AdmitsPeers reports whether the peer port is bound where another host can reach it.
func (c Config) AdmitsPeers() bool {
	return slices.ContainsFunc(c.ListenURLs(Peer), func(u *url.URL) bool { return !IsLoopback(u) })
}
