package diagnose

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// A config holds the settings of one run.
type config struct {
	etcdconf.Config
	defaultHost string // the address that etcd finds by the default route, if that is known
}

func configOf(run *history.Run) config {
	c := etcdconf.Config{Launch: etcdconf.LaunchOf(run.Start.Args, run.Start.Env)}
	if c.Get("config-file") == "" {
		return config{Config: c}
	}
	// The file's settings reach the events only through etcd's own account of them.
	c.Launch = etcdconf.Launch{}
	for _, line := range run.Lines {
		if flags := line.Settings(); flags != nil {
			c.Flags = c.Flags.With(flags...)
		}
	}
	return config{Config: c}
}

// domain returns the domain of SRV discovery as queries spell it, or "".
func (c config) domain() string { return canonical(c.Get("discovery-srv")) }

// service returns the name of the SRV set for members of a scheme.
func (c config) service(scheme string) string { return c.SRVService(scheme) + "." + c.domain() }

// endpoints returns the URLs in one of a port's flags, even those that etcd refuses, or
// else the port's default. It is never empty.
func (c config) endpoints(p etcdconf.Port, flag string) []endpoint {
	var list []endpoint
	for raw := range strings.SplitSeq(cmp.Or(c.Get(flag), p.DefaultURL()), ",") {
		list = append(list, parseEndpoint(raw))
	}
	return list
}

// listeners returns where a port is bound.
func (c config) listeners(p etcdconf.Port) []endpoint { return c.endpoints(p, p.ListenFlag()) }

// on returns the config as it works out on a host.
func (c config) on(h *history.Host) config {
	if i := slices.IndexFunc(h.Addrs, func(addr string) bool { return !strings.Contains(addr, ":") }); i >= 0 {
		c.defaultHost = h.Addrs[i]
	}
	return c
}

// peerURL returns the first URL that is advertised to peers. An etcd that listens
// on 0.0.0.0 puts its default host and that listener's port into the default URL.
func (c config) peerURL() endpoint {
	own, listener := c.endpoints(etcdconf.Peer, etcdconf.Peer.AdvertiseFlag())[0], c.listeners(etcdconf.Peer)[0]
	if own.raw == etcdconf.Peer.DefaultURL() && listener.host == "0.0.0.0" && c.defaultHost != "" {
		return parseEndpoint("http://" + c.defaultHost + ":" + listener.port)
	}
	return own
}

// founders returns the URLs of --initial-cluster, sorted.
func (c config) founders() []string {
	var urls []string
	for _, peer := range etcdconf.ParseInitialCluster(c.Get("initial-cluster")) {
		urls = append(urls, strings.TrimSpace(peer.URL))
	}
	slices.Sort(urls)
	return urls
}

// listens reports whether a port takes connections from other hosts under a number.
func (c config) listens(p etcdconf.Port, number string) bool {
	return slices.ContainsFunc(c.listeners(p), func(e endpoint) bool { return e.port == number && !e.loopback() })
}

// show spells a setting for evidence.
func (c config) show(flag string) string {
	if c.Get(flag) == "" {
		return "no --" + flag
	}
	return "--" + flag + "=" + c.Get(flag)
}

// An endpoint is a URL in parts, which are empty if it does not parse.
type endpoint struct{ raw, scheme, host, port string }

func parseEndpoint(raw string) endpoint {
	e := endpoint{raw: strings.TrimSpace(raw)}
	if u, err := url.Parse(e.raw); err == nil {
		e.scheme, e.host, e.port = u.Scheme, canonical(u.Hostname()), u.Port()
	}
	return e
}

func (e endpoint) numeric() bool {
	_, err := netip.ParseAddr(e.host)
	return err == nil
}

func (e endpoint) loopback() bool {
	addr, _ := netip.ParseAddr(e.host)
	return e.host == "localhost" || addr.IsLoopback()
}

// canonical gives each name and each address one spelling.
func canonical(host string) string {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.String()
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}
