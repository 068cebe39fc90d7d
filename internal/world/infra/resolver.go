package infra

import (
	"slices"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// A cache is a resolver's, which keeps what it holds while other faults come and go.
type cache struct {
	line   string
	remove func()
}

// spoilDNS ignores a cache, and a fault of another area.
func (in *Infra) spoilDNS(fault faults.Fault) error {
	switch f := fault.(type) {
	case faults.DNSFail:
		return outcome.Bad(in.dns.Inject(fakedns.Fault{Failure: fakedns.Failure(f.Mode), Name: f.Name, Clients: f.For}))
	case faults.DNSDelay:
		return outcome.Bad(in.dns.Inject(fakedns.Fault{Delay: f.Delay, Name: f.Name, Clients: f.For}))
	case faults.DNSShuffle:
		return outcome.Bad(in.dns.Inject(fakedns.Fault{Shuffle: true, Name: f.Name, Clients: f.For}))
	}
	return nil
}

func (in *Infra) addCache(f faults.DNSCache) {
	in.caches = append(in.caches, cache{f.String(), in.dns.AddCache(fakedns.Cache{Clients: f.For, Negative: f.Negative, Max: f.Max})})
}

// healDNS ends every fault of DNS.
func (in *Infra) healDNS() {
	in.dns.Heal()
	for _, c := range in.caches {
		c.remove()
	}
	in.caches = nil
}

// healOneDNS ends a fault, and puts those that are left in force anew.
func (in *Infra) healOneDNS(heal faults.Heal, left []faults.Fault) error {
	if at := slices.IndexFunc(in.caches, func(c cache) bool { return c.line == heal.Line }); at >= 0 {
		in.caches[at].remove()
		in.caches = slices.Delete(in.caches, at, at+1)
	}
	in.dns.Heal()
	for _, fault := range left {
		if err := in.spoilDNS(fault); err != nil {
			return err
		}
	}
	return nil
}

func (in *Infra) flushCaches() error {
	if len(in.caches) == 0 {
		return outcome.Badf("there is no cache to flush; put \"dns cache\" on an earlier line")
	}
	in.dns.FlushCaches()
	return nil
}
