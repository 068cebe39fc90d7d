package survive

import (
	"net/netip"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

// A deployment is what stands at the end of the user's scenario.
type deployment struct {
	hosts    []string // with a member or a service, in the order of their making
	members  []string
	voters   int
	services []service // that run, other than etcd
	addrs    map[string][]netip.Addr
	records  []record
	guesses  []string
	// certificatesLast is the time until all have expired, or zero if no member has one.
	certificatesLast time.Duration
}

type service struct{ host, program string }

type record struct {
	fakedns.Record
	client string // who alone gets it, or ""
}

func deploymentOf(events []reports.Event) *deployment {
	d := &deployment{addrs: map[string][]netip.Addr{}}
	for _, e := range events {
		switch e.Kind {
		case reports.KindHost:
			d.noteHost(e)
		case reports.KindStart:
			if s := (service{e.Host, e.Program}); e.Start.Service && e.Program != engine.Etcd && !slices.Contains(d.services, s) {
				d.services = append(d.services, s)
			}
		case reports.KindExit:
			d.services = slices.DeleteFunc(d.services, func(s service) bool { return s == service{e.Host, e.Program} })
		case reports.KindRecord, reports.KindUnrecord:
			d.noteRecord(e)
		case reports.KindGuess:
			if !slices.Contains(d.guesses, e.Text) {
				d.guesses = append(d.guesses, e.Text)
			}
		case reports.KindTable:
			d.voters = len(slices.DeleteFunc(slices.Clone(e.Table), func(m reports.Member) bool { return m.Learner }))
		case reports.KindWrites:
			d.members, d.certificatesLast = e.Writes.Members, e.Writes.CertificatesLast
		}
	}
	d.hosts = slices.DeleteFunc(d.hosts, func(host string) bool {
		return !slices.Contains(d.members, host) && !slices.ContainsFunc(d.services, func(s service) bool { return s.host == host })
	})
	return d
}

func (d *deployment) noteHost(e reports.Event) {
	if !slices.Contains(d.hosts, e.Host) {
		d.hosts = append(d.hosts, e.Host)
	}
	d.addrs[e.Host] = nil
	for _, text := range e.Addrs {
		if addr, err := netip.ParseAddr(text); err == nil {
			d.addrs[e.Host] = append(d.addrs[e.Host], addr)
		}
	}
}

func (d *deployment) noteRecord(e reports.Event) {
	parsed, err := fakedns.ParseRecord(e.Text)
	if err != nil {
		return
	}
	r := record{parsed, e.Host}
	d.records = slices.DeleteFunc(d.records, func(old record) bool {
		return old.client == r.client && old.Name == r.Name && old.Type == r.Type && old.Data == r.Data
	})
	if e.Kind == reports.KindRecord {
		d.records = append(d.records, r)
	}
}

// freeAddr returns an address near old that no host has and no record names.
func (d *deployment) freeAddr(old netip.Addr) (netip.Addr, bool) {
	const first, last = 100, 250 // clear of gateways and DNS servers, which are at the ends
	for end := first; end <= last; end++ {
		raw := old.AsSlice()
		raw[len(raw)-1] = byte(end)
		addr, _ := netip.AddrFromSlice(raw)
		taken := slices.ContainsFunc(d.records, func(r record) bool { return r.Data == addr.String() })
		for _, addrs := range d.addrs {
			taken = taken || slices.Contains(addrs, addr)
		}
		if !taken {
			return addr, true
		}
	}
	return netip.Addr{}, false
}
