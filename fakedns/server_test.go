package fakedns

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miekg/dns"
)

const testZone = `$ORIGIN example.test.
@        3600 SOA ns hostmaster 1 60 60 60 30
@        NS    ns
n1       A     10.0.0.12
n1       A     10.0.0.11
n1       AAAA  fd00::11
n1       TXT   "hello world"
alias    CNAME middle
middle   CNAME N1
dangling CNAME nowhere
loop     CNAME loop
*.apps   A     10.0.0.99
x.y.apps A     10.0.0.98
_etcd-server._tcp SRV 0 0 2380 n1
11.0.0.10.in-addr.arpa. PTR n1
`

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newServer(t testing.TB, opts Options) *Server {
	s := New(opts)
	t.Cleanup(func() { must(t, s.Close()) })
	records, err := ParseZone("zone", []byte(testZone))
	must(t, err)
	for _, r := range records {
		must(t, s.Add(r))
	}
	return s
}

func add(t *testing.T, s *Server, text string, clients ...string) {
	t.Helper()
	r, err := ParseRecord(text)
	must(t, err)
	must(t, s.Add(r, clients...))
}

func question(t testing.TB, text string) []byte {
	name, rtype, _ := strings.Cut(text, " ")
	wire, err := new(dns.Msg).SetQuestion(dns.Fqdn(name), dns.StringToType[rtype]).Pack()
	must(t, err)
	return wire
}

// exchange returns nil if there is no reply at once.
func exchange(t *testing.T, s *Server, from string, wire []byte) (reply *dns.Msg) {
	s.handle(wire, netip.MustParseAddr(from), false, func(wire []byte) {
		reply = new(dns.Msg)
		must(t, reply.Unpack(wire))
	})
	return reply
}

// expect asks "NAME TYPE" and compares a summary of the reply.
func expect(t *testing.T, s *Server, from, q, want string) {
	t.Helper()
	got := "silence"
	if reply := exchange(t, s, from, question(t, q)); reply != nil {
		got = dns.RcodeToString[reply.Rcode]
		for _, rr := range reply.Answer {
			got += " " + recordOf(rr).Data
		}
		for _, rr := range reply.Ns {
			got += fmt.Sprintf(" soa=%s/%d", rr.Header().Name, rr.Header().Ttl)
		}
	}
	if got != want {
		t.Errorf("%s from %s: got %q, want %q", q, from, got, want)
	}
}

const one, two = "10.0.0.1", "10.0.0.2"

func TestAnswers(t *testing.T) {
	s := newServer(t, Options{})
	const soa = " soa=example.test./30"
	for q, want := range map[string]string{
		"n1.example.test A":        "NOERROR 10.0.0.12 10.0.0.11",
		"N1.Example.TEST AAAA":     "NOERROR fd00::11",
		"n1.example.test ANY":      `NOERROR 10.0.0.12 10.0.0.11 fd00::11 "hello world"`,
		"example.test NS":          "NOERROR ns.example.test.",
		"n1.example.test SRV":      "NOERROR" + soa,
		"_tcp.example.test A":      "NOERROR" + soa,
		"n2.example.test A":        "NXDOMAIN" + soa,
		"n1.elsewhere A":           "NXDOMAIN soa=./0",
		"alias.example.test AAAA":  "NOERROR middle.example.test. N1.example.test. fd00::11",
		"alias.example.test CNAME": "NOERROR middle.example.test.",
		"dangling.example.test A":  "NXDOMAIN nowhere.example.test." + soa,
		"loop.example.test A":      "SERVFAIL",
		"a.b.apps.example.test A":  "NOERROR 10.0.0.99",
		"a.apps.example.test AAAA": "NOERROR" + soa,
		"apps.example.test A":      "NOERROR" + soa,
		"y.apps.example.test A":    "NOERROR" + soa,
		"z.y.apps.example.test A":  "NXDOMAIN" + soa,
		"example.test AXFR":        "REFUSED",
	} {
		expect(t, s, one, q, want)
	}
	if got := exchange(t, s, one, question(t, "Web.APPS.example.test A")).Answer[0].Header().Name; got != "Web.APPS.example.test." {
		t.Errorf("the answer is for %s, not for the name as asked", got)
	}
}

func TestAnswersForOneClient(t *testing.T) {
	s := newServer(t, Options{ClientName: func(a netip.Addr) string { return map[string]string{one: "n1"}[a.String()] }})
	add(t, s, "n1.example.test A 127.0.1.1", "n1")
	add(t, s, "private.test A 10.9.9.9", two)
	expect(t, s, one, "n1.example.test A", "NOERROR 127.0.1.1")
	expect(t, s, one, "n1.example.test AAAA", "NOERROR fd00::11")
	expect(t, s, two, "n1.example.test A", "NOERROR 10.0.0.12 10.0.0.11")
	expect(t, s, one, "private.test A", "NXDOMAIN soa=./0")
	expect(t, s, two, "private.test A", "NOERROR 10.9.9.9")
}

func TestRemove(t *testing.T) {
	s := newServer(t, Options{})
	add(t, s, "N1.example.test. 5 IN A 10.0.0.11") // a duplicate
	add(t, s, "n1.example.test A 10.0.0.11", two)
	removed, err := s.Remove("N1.example.test.", "a", "10.0.0.11")
	must(t, err)
	if len(removed) != 2 || removed[0].Data != "10.0.0.11" || removed[1].Client != two {
		t.Errorf("removed %+v", removed)
	}
	expect(t, s, two, "n1.example.test A", "NOERROR 10.0.0.12")
	if _, err := s.Remove("n1.example.test", "SRV", ""); err == nil || !strings.Contains(err.Error(), "it has: A 10.0.0.12") {
		t.Errorf("got %v", err)
	}
	_, err = s.Remove("_etcd-server._tcp.example.test", "SRV", "0 0 2380 n1.example.test")
	must(t, err)
	expect(t, s, one, "_tcp.example.test A", "NXDOMAIN soa=example.test./30")
	for _, e := range s.Entries() {
		_, _ = s.Remove(e.Name, "", "")
	}
	if len(s.store.at)+len(s.store.below)+s.store.size != 0 {
		t.Errorf("left behind: %+v", s.store)
	}
}

func TestAddRefuses(t *testing.T) {
	s := newServer(t, Options{})
	if err := s.Add(Record{Name: "alias.example.test", Type: "A", Data: "10.0.0.1"}); err == nil {
		t.Error("an address was added beside an alias")
	}
	clients := make([]string, MaxRecords)
	for i := range clients {
		clients[i] = fmt.Sprint(i)
	}
	before := len(s.Entries())
	if err := s.Add(Record{Name: "big.test", Type: "A", Data: "10.0.0.1"}, clients...); err == nil || len(s.Entries()) != before {
		t.Errorf("past the limit: %v, with %d entries", err, len(s.Entries()))
	}
}

func TestFaults(t *testing.T) {
	s := newServer(t, Options{})
	const q, healthy = "n1.example.test AAAA", "NOERROR fd00::11"
	for failure, want := range map[Failure]string{
		ServFail: "SERVFAIL", Refused: "REFUSED", NXDomain: "NXDOMAIN soa=example.test./30", Drop: "silence", Truncate: "NOERROR",
	} {
		must(t, s.Inject(Fault{Failure: failure, Name: "*.Example.test", Clients: []string{one}}))
		expect(t, s, one, q, want)
		if log := s.Queries(); !log[len(log)-1].Spoiled {
			t.Errorf("%s is not logged as spoiled", failure)
		}
		expect(t, s, two, q, healthy)
		expect(t, s, one, "example.test NS", "NOERROR ns.example.test.")
	}
	s.Heal()
	expect(t, s, one, q, healthy)
	for _, bad := range []Fault{{}, {Failure: "slow"}, {Delay: -1}, {Failure: Drop, Name: "n*.test"}, {Failure: Drop, Name: "a..b"}} {
		if s.Inject(bad) == nil {
			t.Errorf("%+v was accepted", bad)
		}
	}
}

func TestDropTCPSparesUDP(t *testing.T) {
	s := newServer(t, Options{})
	must(t, s.Inject(Fault{Failure: DropTCP}))
	expect(t, s, one, "n1.example.test AAAA", "NOERROR fd00::11")
	s.handle(question(t, "n1.example.test AAAA"), netip.MustParseAddr(one), true, func(wire []byte) {
		if wire != nil {
			t.Error("a reply over TCP")
		}
	})
	if log := s.Queries(); log[len(log)-1].Result != "DROPPED" {
		t.Errorf("the question over TCP is logged as %v", log[len(log)-1])
	}
}

func TestDelayHoldsOnlyItsOwnReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(t, Options{})
		must(t, s.Inject(Fault{Delay: 3 * time.Second, Name: "n1.example.test"}))
		start, sent := time.Now(), make(chan time.Duration, 2)
		for _, q := range []string{"n1.example.test A", "example.test NS"} {
			s.handle(question(t, q), netip.MustParseAddr(one), false, func([]byte) { sent <- time.Since(start) })
		}
		if first, second := <-sent, <-sent; first != 0 || second != 3*time.Second {
			t.Errorf("replies after %v and %v", first, second)
		}
		s.handle(question(t, "n1.example.test A"), netip.MustParseAddr(one), false, func([]byte) { t.Error("a reply after Close") })
		must(t, s.Close())
	})
}

func TestLogIsBounded(t *testing.T) {
	var calls atomic.Int32
	s := newServer(t, Options{LogSize: 2, OnQuery: func(Query) { calls.Add(1) }})
	for _, q := range []string{"a.test A", "B.test A", "n1.example.test AAAA"} {
		exchange(t, s, one, question(t, q))
	}
	const want = "[10.0.0.1 A b.test NXDOMAIN 10.0.0.1 AAAA n1.example.test NOERROR fd00::11]"
	if got := fmt.Sprint(s.Queries()); got != want || calls.Load() != 3 {
		t.Errorf("got %s after %d calls", got, calls.Load())
	}
}

func TestMessageSize(t *testing.T) {
	s := newServer(t, Options{})
	for i := range 50 {
		add(t, s, fmt.Sprintf("many.test A 10.0.1.%d", i))
	}
	req := new(dns.Msg).SetQuestion("many.test.", dns.TypeA)
	ask := func() *dns.Msg {
		wire, err := req.Pack()
		must(t, err)
		return exchange(t, s, one, wire)
	}
	if reply := ask(); !reply.Truncated || reply.IsEdns0() != nil {
		t.Errorf("without EDNS0: %v", reply)
	}
	req.SetEdns0(1232, false)
	if reply := ask(); reply.Truncated || len(reply.Answer) != 50 || reply.IsEdns0() == nil {
		t.Errorf("with EDNS0: %v", reply)
	}
	req.IsEdns0().SetVersion(1)
	if reply := ask(); reply.Rcode != dns.RcodeBadVers {
		t.Errorf("with EDNS1: %v", reply)
	}
}

func TestGoResolverOnLoopback(t *testing.T) {
	s := newServer(t, Options{})
	addr, err := s.Listen("127.0.0.1:0")
	must(t, err)
	ctx := t.Context()
	r := &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, addr.String())
	}}
	if cname, err := r.LookupCNAME(ctx, "middle.example.test."); err != nil || cname != "N1.example.test." {
		t.Errorf("CNAME: %v, %v", cname, err)
	}
	if names, err := r.LookupAddr(ctx, "10.0.0.11"); err != nil || !slices.Equal(names, []string{"n1.example.test."}) {
		t.Errorf("PTR: %v, %v", names, err)
	}
	for _, name := range []string{"absent.example.test.", "_tcp.example.test."} {
		var dnsErr *net.DNSError
		if _, err := r.LookupTXT(ctx, name); !errors.As(err, &dnsErr) || !dnsErr.IsNotFound {
			t.Errorf("%s: %v", name, err)
		}
	}
	overTCP := func(want int) {
		t.Helper()
		_, srvs, err := r.LookupSRV(ctx, "etcd-server", "tcp", "example.test.")
		log := s.Queries()
		if log = log[len(log)-2:]; err != nil || len(srvs) != want || log[0].Result != "TRUNCATED" || !log[1].TCP {
			t.Errorf("%d records, %v, after %v", len(srvs), err, log)
		}
	}
	must(t, s.Inject(Fault{Failure: Truncate}))
	overTCP(1)
	s.Heal()
	for i := range 99 {
		add(t, s, fmt.Sprintf("_etcd-server._tcp.example.test SRV 0 0 2380 m%d.example.test", i))
	}
	overTCP(100)

	idle, err := net.Dial("tcp", addr.String())
	must(t, err)
	defer idle.Close()
	must(t, s.Close())
	if _, err := idle.Read(make([]byte, 1)); err == nil {
		t.Error("a connection outlived Close")
	}
	if _, err := s.Listen("127.0.0.1:0"); !errors.Is(err, net.ErrClosed) {
		t.Errorf("Listen after Close: %v", err)
	}
}

func FuzzMessage(f *testing.F) {
	f.Add(question(f, "alias.example.test A"))
	f.Add(question(f, "a.apps.example.test ANY")[:15])
	s := newServer(f, Options{LogSize: -1})
	f.Fuzz(func(t *testing.T, wire []byte) {
		if reply := exchange(t, s, one, wire); reply != nil && (!reply.Response || reply.Id != uint16(wire[0])<<8|uint16(wire[1])) {
			t.Errorf("bad reply %v", reply)
		}
	})
}
