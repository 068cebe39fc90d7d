package step

import (
	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/faults"
)

// Inject is the line of a fault of the network, DNS, a disk or a clock, or of its end.
type Inject struct{ Fault faults.Fault }

func (s Inject) String() string { return s.Fault.String() }

// Apply injects the fault.
func (s Inject) Apply(t Target) error { return t.Inject(s.Fault) }

// AddRecord is "dns add". The record must need no quotes.
type AddRecord struct{ Record fakedns.Record }

func (s AddRecord) String() string { return "dns add " + s.text() }

func (s AddRecord) text() string {
	if s.Record.TTL != fakedns.DefaultTTL {
		return s.Record.String()
	}
	return line(s.Record.Name, s.Record.Type, s.Record.Data)
}

// Apply publishes the record.
func (s AddRecord) Apply(t Target) error { return t.AddRecord(s.text()) }

// RemoveRecord is "dns remove". The record must need no quotes.
type RemoveRecord struct{ Record fakedns.Record }

func (s RemoveRecord) String() string {
	return line("dns remove", s.Record.Name, s.Record.Type, s.Record.Data)
}

// Apply fails if there is no such record.
func (s RemoveRecord) Apply(t Target) error {
	return t.RemoveRecords(s.Record.Name, s.Record.Type, s.Record.Data)
}
