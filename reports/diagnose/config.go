package diagnose

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// A config holds the settings of one run, by the names of their flags.
type config map[string]string

func configOf(run *history.Run) config {
	c := config{}
	for _, pair := range run.Start.Env {
		if key, value, _ := strings.Cut(pair, "="); strings.HasPrefix(key, "ETCD_") {
			c[strings.ToLower(strings.ReplaceAll(key[len("ETCD_"):], "_", "-"))] = value
		}
	}
	args := run.Start.Args
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			continue
		}
		name, value, ok := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !ok {
			if value = "true"; i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
				value = args[i+1]
			}
		}
		c[name] = value
	}
	if c["config-file"] == "" {
		return c
	}
	// The file's settings reach the events only through etcd's own account of them.
	c = config{}
	for _, e := range run.Lines {
		if e.Msg != "starting an etcd server" {
			continue
		}
		for _, f := range e.Fields {
			if c[f.Key] = f.Value; strings.HasPrefix(f.Value, "[") {
				c[f.Key] = strings.Join(e.List(f.Key), ",")
			}
		}
	}
	return c
}

func (c config) joins() bool { return c["initial-cluster-state"] == "existing" }
func (c config) forces() bool {
	return c["force-new-cluster"] == "true" || c["force-new-cluster"] == "1"
}
func (c config) token() string {
	return cmp.Or(c["initial-cluster-token"], "etcd-cluster")
}

// domain returns the domain of SRV discovery as queries spell it, or "".
func (c config) domain() string { return canonical(c["discovery-srv"]) }

// service returns the name of the SRV set for members of a scheme.
func (c config) service(scheme string) string {
	label := "_etcd-server"
	if scheme == "https" {
		label += "-ssl"
	}
	if suffix := c["discovery-srv-name"]; suffix != "" {
		label += "-" + strings.ToLower(suffix)
	}
	return label + "._tcp." + c.domain()
}

// urls returns the URLs of a flag, or etcd's default for it. It is never empty.
func (c config) urls(flag string) []endpoint {
	fallback := "http://localhost:2380"
	if strings.Contains(flag, "client") {
		fallback = "http://localhost:2379"
	}
	var list []endpoint
	for raw := range strings.SplitSeq(cmp.Or(c[flag], fallback), ",") {
		list = append(list, parseEndpoint(raw))
	}
	return list
}

func (c config) peerURL() endpoint { return c.urls("initial-advertise-peer-urls")[0] }

// founders returns the URLs of --initial-cluster, sorted.
func (c config) founders() []string {
	var urls []string
	for entry := range strings.SplitSeq(c["initial-cluster"], ",") {
		if _, u, ok := strings.Cut(entry, "="); ok {
			urls = append(urls, strings.TrimSpace(u))
		}
	}
	slices.Sort(urls)
	return urls
}

// listens reports whether a listen flag takes connections from other hosts on a port.
func (c config) listens(flag, port string) bool {
	return slices.ContainsFunc(c.urls(flag), func(e endpoint) bool { return e.port == port && !e.loopback() })
}

// show spells a setting for evidence.
func (c config) show(flag string) string {
	if c[flag] == "" {
		return "no --" + flag
	}
	return "--" + flag + "=" + c[flag]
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
