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
	"github.com/etcdsim/etcdsim/internal/engine/enginetest"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/pki"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

func TestCluster(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, e *enginetest.Engine) {
		addrs := map[string]netip.Addr{"b": netip.MustParseAddr("10.0.0.12"), "c": netip.MustParseAddr("fd00::1")}
		ok(t, w.Cluster(ClusterOptions{TLS: true, SRV: true, Domain: "x.test", Addrs: addrs}, "a", "b", "c"))
		var records []string
		for _, entry := range w.infra.Records() {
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
		cert, err := w.ReadFile("a" + pki.CertFile)
		ok(t, err)
		for name, want := range map[string]bool{"a": true, "a.x.test": true, "x.test": true, "10.0.0.13": true, "127.0.0.1": true, "b": false} {
			if pki.Covers(cert, name) != want {
				t.Errorf("the certificate covers %s = %v", name, !want)
			}
		}
		ok(t, w.Start("a"))
		if args := etcdconf.Words(e.Last().Spec.Args); !slices.Contains(args, "--discovery-srv=x.test") || args.Has("--initial-cluster") {
			t.Errorf("got flags %q, want discovery by SRV alone", args)
		}
	})
}

func TestBadHosts(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *enginetest.Engine) {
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

// A recorder keeps every event.
type recorder []reports.Event

func (r *recorder) Observe(e reports.Event) { *r = append(*r, e) }
func (*recorder) Starting(*supervise.Run)   {}

func TestNetworkFaults(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, e *enginetest.Engine) {
		n1, n2 := []string{"n1"}, []string{"n2"}
		ok(t, w.Inject(faults.Isolate{Hosts: n1}))
		ok(t, w.AddHost("n2", netip.MustParseAddr("10.0.0.12")))
		ok(t, w.Inject(faults.Partition{From: n2, To: n1, OneWay: true, Port: 2380, Loss: 0.5}))
		want := []engine.Link{{From: "n1", To: "n2", Loss: 1}, {From: "n2", To: "n1", Loss: 1}, {From: "n2", To: "n1", Port: 2380, Loss: 0.5}}
		if !slices.Equal(e.Links, want) {
			t.Errorf("got links %+v, want %+v", e.Links, want)
		}
		ok(t, w.Inject(faults.DNSFail{Mode: faults.Drop}))
		var events recorder
		w.hosts.AddObserver(&events)
		ok(t, w.Inject(faults.NetHeal{}))
		if len(e.Links) != 0 || len(events) != 2 || events[0].Kind != reports.KindHeal || events[0].Fault.Command != "net isolate n1" {
			t.Errorf("after the heal: links %+v, events %+v", e.Links, events)
		}

		wantError(t, w.Inject(faults.Lag{From: n1, To: []string{"n9"}, Delay: time.Second}), ErrBadScenario, "no host")
		err := w.Inject(faults.Clock{Hosts: n1, Offset: time.Hour})
		if wantError(t, err, ErrBadScenario, "clock n1 +1h"); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%v is not ErrUnsupported", err)
		}
	})
}
