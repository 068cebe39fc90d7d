package world

import (
	"net/netip"

	"github.com/etcdsim/etcdsim/fakedns"
)

// SetDNSServer moves the DNS server from 10.0.0.2. It must come before the first host.
func (w *World) SetDNSServer(addr netip.Addr) error { return w.infra.SetDNSServer(addr) }

// AddRecord publishes one record in zone syntax. With hosts, it is their own
// answer for that name and type.
func (w *World) AddRecord(record string, hosts ...string) error {
	return w.infra.AddRecord(record, hosts...)
}

// LoadZone publishes the records of a zone file, or of pasted dig output.
func (w *World) LoadZone(file string) error { return w.infra.LoadZone(file) }

// RemoveRecords removes the records of a name, and fails if there is none. A
// type, and then data, narrow the choice unless they are empty.
func (w *World) RemoveRecords(name, recordType, data string) error {
	return w.infra.RemoveRecords(name, recordType, data)
}

// Queries returns the latest questions to the DNS server, oldest first: those of
// the hosts, or all if none is named.
func (w *World) Queries(hosts ...string) ([]fakedns.Query, error) { return w.infra.Queries(hosts...) }
