package infra

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// SetDNSServer moves the DNS server from 10.0.0.2. It must come before the first host.
func (in *Infra) SetDNSServer(addr netip.Addr) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	addr = addr.Unmap()
	switch {
	case in.dnsUp:
		return outcome.Badf("the hosts already know the DNS server at %v; move this line above the first host", in.dnsAddr)
	case !routable(addr):
		return outcome.Badf("%v cannot be the address of the DNS server; use one such as 10.0.0.2 or fd00::2", addr)
	}
	in.dnsAddr = addr
	return nil
}

// DNSServer returns the address of the DNS server.
func (in *Infra) DNSServer() netip.Addr {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.dnsAddr
}

// listenDNS needs in.mu held.
func (in *Infra) listenDNS() error {
	if in.dnsUp {
		return nil
	}
	udp, tcp, err := in.sv.Engine.ListenDNS(in.dnsAddr)
	if err == nil {
		err = in.dns.Serve(udp, tcp)
	}
	in.dnsUp = err == nil
	return outcome.FromEngine("starting the DNS server", err)
}

// AddRecord publishes one record in zone syntax. With hosts, it is their own
// answer for that name and type.
func (in *Infra) AddRecord(record string, hosts ...string) error {
	if _, err := in.sv.HostsNamed(hosts); err != nil {
		return err
	}
	parsed, err := fakedns.ParseRecord(record)
	if err != nil {
		return outcome.Bad(err)
	}
	return in.addRecord(parsed, hosts)
}

// LoadZone publishes the records of a zone file, or of pasted dig output.
func (in *Infra) LoadZone(file string) error {
	data, err := in.sv.Files.ReadFile(file)
	if err != nil {
		return outcome.Badf("%s", err.Error())
	}
	records, err := fakedns.ParseZone(file, data)
	if err != nil {
		return outcome.Bad(err)
	}
	for _, record := range records {
		if err := in.addRecord(record, nil); err != nil {
			return err
		}
	}
	return nil
}

func (in *Infra) addRecord(record fakedns.Record, hosts []string) error {
	if err := in.dns.Add(record, hosts...); err != nil {
		return outcome.Bad(err)
	}
	if len(hosts) == 0 {
		hosts = []string{""}
	}
	for _, host := range hosts {
		in.sv.Emit(reports.Event{Kind: reports.KindRecord, Host: host, Text: record.String()})
	}
	return nil
}

// RemoveRecords removes the records of a name, and fails if there is none. A
// type, and then data, narrow the choice unless they are empty.
func (in *Infra) RemoveRecords(name, recordType, data string) error {
	removed, err := in.dns.Remove(name, strings.ToUpper(recordType), data)
	if err != nil {
		return outcome.Failf("%w", err)
	}
	for _, entry := range removed {
		in.sv.Emit(reports.Event{Kind: reports.KindUnrecord, Host: entry.Client, Text: entry.String()})
	}
	return nil
}

// Records returns all that is published.
func (in *Infra) Records() []fakedns.Entry { return in.dns.Entries() }

// Queries returns the latest questions to the DNS server, oldest first: those of
// the hosts, or all if none is named.
func (in *Infra) Queries(hosts ...string) ([]fakedns.Query, error) {
	if _, err := in.sv.HostsNamed(hosts); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(in.dns.Queries(), func(q fakedns.Query) bool {
		return len(hosts) > 0 && !slices.Contains(hosts, q.Client)
	}), nil
}

func (in *Infra) noteQuery(q fakedns.Query) {
	in.sv.Emit(reports.Event{Kind: reports.KindQuery, Host: q.Client, Query: &reports.Query{
		Name: q.Name, Type: q.Type, Result: q.Result, Answers: q.Answers, Spoiled: q.Spoiled, Delay: q.Delay, Cached: q.Cached,
	}})
}
