package world

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/reports"
)

// SetDNSServer moves the DNS server from 10.0.0.2. It must come before the first host.
func (w *World) SetDNSServer(addr netip.Addr) error {
	w.topology.Lock()
	defer w.topology.Unlock()
	switch addr = addr.Unmap(); {
	case w.dnsUp:
		return badf("the hosts already know the DNS server at %v; move this line above the first host", w.dnsAddr)
	case !routable(addr):
		return badf("%v cannot be the address of the DNS server; use one such as 10.0.0.2 or fd00::2", addr)
	}
	w.dnsAddr = addr
	return nil
}

func (w *World) dnsServer() netip.Addr {
	w.topology.Lock()
	defer w.topology.Unlock()
	return w.dnsAddr
}

// listenDNS needs topology held.
func (w *World) listenDNS() error {
	if w.dnsUp {
		return nil
	}
	udp, tcp, err := w.engine.ListenDNS(w.dnsAddr)
	if err == nil {
		err = w.dns.Serve(udp, tcp)
	}
	w.dnsUp = err == nil
	return engineError("starting the DNS server", err)
}

// AddRecord publishes one record in zone syntax. With hosts, it is their own
// answer for that name and type.
func (w *World) AddRecord(record string, hosts ...string) error {
	if _, err := w.hostsNamed(hosts); err != nil {
		return err
	}
	parsed, err := fakedns.ParseRecord(record)
	if err != nil {
		return badf("%w", err)
	}
	return w.addRecord(parsed, hosts)
}

// LoadZone publishes the records of a zone file, or of pasted dig output.
func (w *World) LoadZone(file string) error {
	data, err := w.ReadFile(file)
	if err != nil {
		return badf("%s", err.Error())
	}
	records, err := fakedns.ParseZone(file, data)
	if err != nil {
		return badf("%w", err)
	}
	for _, record := range records {
		if err := w.addRecord(record, nil); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) addRecord(record fakedns.Record, hosts []string) error {
	if err := w.dns.Add(record, hosts...); err != nil {
		return badf("%w", err)
	}
	if len(hosts) == 0 {
		hosts = []string{""}
	}
	for _, host := range hosts {
		w.emit(reports.Event{Kind: reports.KindRecord, Host: host, Text: record.String()})
	}
	return nil
}

// RemoveRecords removes the records of a name, and fails if there is none. A
// type, and then data, narrow the choice unless they are empty.
func (w *World) RemoveRecords(name, recordType, data string) error {
	removed, err := w.dns.Remove(name, strings.ToUpper(recordType), data)
	if err != nil {
		return failf("%w", err)
	}
	for _, entry := range removed {
		w.emit(reports.Event{Kind: reports.KindUnrecord, Host: entry.Client, Text: entry.String()})
	}
	return nil
}

// Queries returns the latest questions to the DNS server, oldest first: those of
// the hosts, or all if none is named.
func (w *World) Queries(hosts ...string) ([]fakedns.Query, error) {
	if _, err := w.hostsNamed(hosts); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(w.dns.Queries(), func(q fakedns.Query) bool {
		return len(hosts) > 0 && !slices.Contains(hosts, q.Client)
	}), nil
}

func (w *World) noteQuery(q fakedns.Query) {
	w.emit(reports.Event{Kind: reports.KindQuery, Host: q.Client, Query: &reports.Query{
		Name: q.Name, Type: q.Type, Result: q.Result, Answers: q.Answers, Spoiled: q.Spoiled,
	}})
}
