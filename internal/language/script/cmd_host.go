package script

import (
	"net/netip"
	"strings"

	"github.com/etcdsim/etcdsim/harness/world"
)

func hostCommands() []command {
	return append([]command{{
		name: "host", args: "NAME ADDR...", place: alone,
		summary: "Makes a bare machine that is powered on.",
		detail:  "Addresses are IPv4 or IPv6. It has `/etc/resolv.conf` and localhost in `/etc/hosts`, but no flags and no DNS records.",
		parse: func(p *parser) action {
			name := p.next("NAME").newHost()
			p.bare[name] = true
			var addrs []netip.Addr
			for _, v := range p.all("ADDR") {
				addrs = append(addrs, v.addr())
			}
			return func(s *step) error { return s.world.AddHost(name, addrs...) }
		},
	}, {
		name: "cluster", args: "NAME[=ADDR]...", place: alone,
		options: []option{
			{name: "tls", help: "Mutual TLS on both ports, with certificates for the host's name, full name and address, the domain, and loopback."},
			{name: "names", help: "URLs hold names in place of addresses."},
			{name: "srv", help: "Publish the server and client SRV records, and use `--discovery-srv` in place of `--initial-cluster`. Implies `-names`."},
			{name: "domain", value: "DOMAIN", fallback: "example.test", help: "The domain of the hosts' records."},
		},
		summary: "Makes hosts with a working configuration for one new cluster.",
		detail: "It starts nothing. Hosts are numbered from 10.0.0.11, and get A and PTR records for `NAME.DOMAIN`. " +
			"A bare host of an earlier `host` line keeps its addresses. " +
			"It sets ordinary flags that `flags` can change: `--name`, `--data-dir=/var/lib/etcd`, listen URLs on 0.0.0.0, " +
			"advertised URLs on 2379 and 2380, `--initial-cluster` and `--initial-cluster-state=new`.",
		parse: parseCluster,
	}, {
		name: "readdress", args: "HOST ADDR",
		summary: "Moves a stopped host to another address.",
		detail:  "Its flags and DNS records stay as they were.",
		parse: func(p *parser) action {
			name, addr := p.next("HOST").host(), p.next("ADDR").addr()
			return onHost(name, func(s *step, host string) error { return s.world.Readdress(host, addr) })
		},
	}, {
		name: "version", args: "HOSTS VERSION",
		summary: "Chooses the etcd that the next start runs.",
		detail: "VERSION is a release such as `v3.5.21`, `default` for the one that the run was given, or a path that the user offers with `--etcd` " +
			"or in a directory of `ETCDSIM_BINARIES`. The simulator runs releases from 3.5.0 on and checkouts, and builds them before the run. " +
			"A binary needs the real engine. What cannot be had skips the scenario. The host's `etcdctl` and `etcdutl` follow it.",
		parse: func(p *parser) action {
			hosts, version := p.next("HOSTS").hosts(), p.next("VERSION").notHost().version()
			return onHosts(hosts, func(w *world.World, hosts ...string) error { return w.SetVersion(version, hosts...) })
		},
	}}, configCommands()...)
}

func parseCluster(p *parser) action {
	opts := world.ClusterOptions{
		TLS: p.has("tls"), Names: p.has("names"), SRV: p.has("srv"),
		Domain: p.option("domain").string(), Addrs: map[string]netip.Addr{},
	}
	var names []string
	for _, v := range p.all("NAME") {
		for _, item := range v.list() {
			name, addr, hasAddr := strings.Cut(item, "=")
			if hasAddr {
				opts.Addrs[name] = v.part("ADDR", addr).addr()
			}
			if hasAddr || !p.bare[name] {
				v.part("NAME", name).newHost()
			}
			delete(p.bare, name)
			names = append(names, name)
		}
	}
	if len(names) == 0 && !p.failed() {
		p.missing("NAME")
	}
	return func(s *step) error { return s.world.Cluster(opts, names...) }
}

// newHost declares a host. Lines with conditions may repeat a name, since only one of them need run.
func (v value) newHost() string {
	p, name := v.p, v.string()
	first, again := p.hosts[name]
	odd := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && !strings.ContainsRune("-_.", r)
	}
	switch {
	case !v.present:
	case name == "" || len(name) > 63 || strings.ContainsFunc(strings.ToLower(name), odd) || strings.ContainsAny(name[:1], "-_.") || strings.Contains(name+".", ".."):
		v.wrong("up to 63 letters, digits, -, _ and dots, starting with a letter or digit")
	case again && (first.Number == p.line.Number || len(first.Conditions)+len(p.line.Conditions) == 0):
		p.problemf("the host %s is already declared on line %d; choose another name", show(name), first.Number)
	case !again && len(p.hosts) == maxHosts:
		p.problemf("the scenario has more than the limit of %d hosts; use fewer", maxHosts)
	default:
		p.hosts[name] = p.line
	}
	return name
}
