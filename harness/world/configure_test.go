package world

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/pki"
	"github.com/etcdsim/etcdsim/reports"
)

func TestParseFlags(t *testing.T) {
	for args, want := range map[string]string{
		"--a=1 --b 2 --c":  "--a=1 --b=2 --c",
		"-a x=y --n -1":    "--a=x=y --n=-1",
		"--force --name n": "--force --name=n",
		"value":            "",
		"--a=1 2":          "",
		"--a 1 2":          "",
		"--":               "",
	} {
		got, err := parseFlags(strings.Fields(args))
		if strings.Join(got, " ") != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", args, got, err, want)
		}
	}
}

func FuzzParseFlags(f *testing.F) {
	f.Add("--a=1 --b 2 -c")
	f.Fuzz(func(t *testing.T, line string) {
		flags, err := parseFlags(strings.Split(line, " "))
		if again, _ := parseFlags(flags); err == nil && !slices.Equal(flags, again) {
			t.Errorf("%q became %q, and then %q", line, flags, again)
		}
	})
}

func TestFindListener(t *testing.T) {
	open := []netip.AddrPort{
		netip.MustParseAddrPort("[::]:2380"), netip.MustParseAddrPort("10.0.0.1:2379"), netip.MustParseAddrPort("127.0.0.1:2379"),
	}
	yaml := "\ufeffname: a\r\nlisten-client-urls: https://127.0.0.1:2379\r\nsnapshot-count: 5\r\n"
	for name, c := range map[string]struct {
		cfg  settings
		port port
		want string
		tls  bool
	}{
		"everywhere": {settings{launch: launch{flags: words{"--listen-peer-urls=https://0.0.0.0:2380"}}}, peerPort(), "127.0.0.1:2380", true},
		"host name":  {settings{launch: launch{env: words{"ETCD_LISTEN_CLIENT_URLS=http://n1:2379"}}}, clientPort(), "10.0.0.1:2379", false},
		"default":    {settings{}, peerPort(), "127.0.0.1:2380", false},
		"file":       {settings{launch{flags: words{"--listen-client-urls=http://x:1"}}, true, fileFlags([]byte(yaml))}, clientPort(), "127.0.0.1:2379", true},
		"not open":   {settings{launch: launch{flags: words{"--listen-client-urls=http://10.0.0.9:2379"}}}, clientPort(), "invalid AddrPort", false},
	} {
		if got, _ := findListener(c.cfg, c.port, open); got.addr.String() != c.want || got.tls != c.tls {
			t.Errorf("%s: got %+v, want %s with tls = %v", name, got, c.want, c.tls)
		}
	}
}

func TestEtcdctlDefaults(t *testing.T) {
	secure := access{"https://h:2379", "C", "K", "A"}
	for _, c := range []struct {
		access          access
		args, env, want string
	}{
		{secure, "get k", "", "--endpoints=https://h:2379 --cert=C --key=K --cacert=A"},
		{secure, "get k --endpoints x", "", "--cert=C --key=K --cacert=A"},
		{secure, "--discovery-srv=d --cacert=B get k", "", "--cert=C --key=K"},
		{secure, "get k", "ETCDCTL_ENDPOINTS=x ETCDCTL_CERT=c", "--cacert=A"},
		{secure, "get k", "ETCDCTL_DISCOVERY_SRV=d", "--cert=C --key=K --cacert=A"},
		{access{"http://h:2379", "C", "K", "A"}, "put -- k --endpoints", "", "--endpoints=http://h:2379"},
	} {
		got := etcdctlDefaults(Command{Args: strings.Fields(c.args), Env: strings.Fields(c.env)}, c.access, false)
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s etcdctl %s: got %q, want %q", c.env, c.args, got, c.want)
		}
	}
}

func TestCluster(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, e *puppets) {
		addrs := map[string]netip.Addr{"b": netip.MustParseAddr("10.0.0.12"), "c": netip.MustParseAddr("fd00::1")}
		ok(t, w.Cluster(ClusterOptions{TLS: true, SRV: true, Domain: "x.test", Addrs: addrs}, "a", "b", "c"))
		var records []string
		for _, entry := range w.dns.Entries() {
			records = append(records, entry.Name+" "+entry.Type+" "+entry.Data)
		}
		for _, want := range []string{
			"a.x.test A 10.0.0.13", "13.0.0.10.in-addr.arpa PTR a.x.test.", "c.x.test AAAA fd00::1",
			"1" + strings.Repeat(".0", 29) + ".d.f.ip6.arpa PTR c.x.test.",
			"_etcd-server-ssl._tcp.x.test SRV 0 0 2380 b.x.test.", "_etcd-client-ssl._tcp.x.test SRV 0 0 2379 b.x.test.",
		} {
			if !slices.Contains(records, want) {
				t.Errorf("no record %q in %q", want, records)
			}
		}
		cert, err := w.ReadFile("a" + certFile)
		ok(t, err)
		for name, want := range map[string]bool{"a": true, "a.x.test": true, "x.test": true, "10.0.0.13": true, "127.0.0.1": true, "b": false} {
			if pki.Covers(cert, name) != want {
				t.Errorf("the certificate covers %s = %v", name, !want)
			}
		}
		ok(t, w.Start("a"))
		if args := words(e.last().spec.Args); !slices.Contains(args, "--discovery-srv=x.test") || args.index("--initial-cluster") >= 0 {
			t.Errorf("got flags %q, want discovery by SRV alone", args)
		}
	})
}

func TestBadHosts(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *puppets) {
		free := netip.MustParseAddr("10.0.0.99")
		for _, name := range []string{"", ".", "..", "../x", "a/b", "-a", "a,b", "@leader", strings.Repeat("a", 64)} {
			wantError(t, w.AddHost(name, free), ErrBadScenario, "cannot name a host")
		}
		wantError(t, w.AddHost("N1", free), ErrBadScenario, "already a host n1")
		for addr, text := range map[string]string{"10.0.0.11": "address of n1", "10.0.0.2": "DNS server", "127.0.0.1": "cannot be", "::": "cannot be"} {
			wantError(t, w.AddHost("n2", netip.MustParseAddr(addr)), ErrBadScenario, text)
		}
		ok(t, w.Preload("zone", nil))
		wantError(t, w.AddHost("zone", free), ErrBadScenario, "has a file zone")
		wantError(t, w.SetDNSServer(free), ErrBadScenario, "above the first host")
	})
}

func TestNetworkFaults(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, e *puppets) {
		n1, n2 := []string{"n1"}, []string{"n2"}
		ok(t, w.Inject(faults.Isolate{Hosts: n1}))
		ok(t, w.AddHost("n2", netip.MustParseAddr("10.0.0.12")))
		ok(t, w.Inject(faults.Partition{From: n2, To: n1, OneWay: true, Port: 2380, Loss: 0.5}))
		want := []engine.Link{{From: "n1", To: "n2", Loss: 1}, {From: "n2", To: "n1", Loss: 1}, {From: "n2", To: "n1", Port: 2380, Loss: 0.5}}
		if !slices.Equal(e.links, want) {
			t.Errorf("got links %+v, want %+v", e.links, want)
		}
		ok(t, w.Inject(faults.DNSFail{Mode: faults.Drop}))
		e.events = nil
		ok(t, w.Inject(faults.NetHeal{}))
		if len(e.links) != 0 || len(e.events) != 2 || e.events[0].Kind != reports.KindHeal || e.events[0].Fault.Command != "net isolate n1" {
			t.Errorf("after the heal: links %+v, events %+v", e.links, e.events)
		}

		wantError(t, w.Inject(faults.Lag{From: n1, To: []string{"n9"}, Delay: time.Second}), ErrBadScenario, "no host")
		err := w.Inject(faults.Clock{Hosts: n1, Offset: time.Hour})
		if wantError(t, err, ErrBadScenario, "clock n1 +1h"); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%v is not ErrUnsupported", err)
		}
	})
}
