package world

import (
	"slices"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

// Inject applies a fault. Faults add up, and last until their area is healed.
func (w *World) Inject(fault faults.Fault) error {
	if err := fault.Validate(); err != nil {
		return badf("%w", err)
	}
	hosts, err := w.hostsNamed(fault.Touches())
	if err != nil {
		return err
	}
	w.topology.Lock()
	defer w.topology.Unlock()
	switch f := fault.(type) {
	case faults.Partition, faults.Isolate, faults.Lag:
		return w.begin(f, w.setLinks(append(slices.Clone(w.active), f)))
	case faults.NetHeal:
		return w.heal(f.Area(), w.setLinks(nil))
	case faults.DNSFail:
		return w.begin(f, w.spoilDNS(fakedns.Fault{Failure: fakedns.Failure(f.Mode), Name: f.Name, Clients: f.For}))
	case faults.DNSDelay:
		return w.begin(f, w.spoilDNS(fakedns.Fault{Delay: f.Delay, Name: f.Name, Clients: f.For}))
	case faults.DNSHeal:
		w.dns.Heal()
		return w.heal(f.Area(), nil)
	case faults.Reset:
		for _, link := range between(f.From, f.To, engine.Link{}) {
			if err := w.engine.ResetConnections(link.From, link.To); err != nil {
				return engineError(f.String(), err)
			}
		}
	case faults.Clock:
		for _, h := range hosts {
			if err := h.machine.StepClock(f.Offset); err != nil {
				return engineError(f.String(), err)
			}
		}
	default:
		for _, h := range hosts {
			if err := w.changeDisk(h, f); err != nil {
				return err
			}
		}
		return nil
	}
	struck := faultEvent(reports.KindFault, fault)
	struck.Fault.Instant = true
	w.emit(struck)
	return nil
}

// begin records a lasting fault, unless applying it failed.
func (w *World) begin(fault faults.Fault, err error) error {
	if err == nil {
		w.active = append(w.active, fault)
		w.emit(faultEvent(reports.KindFault, fault))
	}
	return err
}

// heal forgets the faults of an area, unless ending them failed.
func (w *World) heal(area faults.Area, err error) error {
	if err != nil {
		return err
	}
	var left []faults.Fault
	for _, fault := range w.active {
		if fault.Area() == area {
			w.emit(faultEvent(reports.KindHeal, fault))
		} else {
			left = append(left, fault)
		}
	}
	w.active = left
	return nil
}

func faultEvent(kind reports.Kind, f faults.Fault) reports.Event {
	return reports.Event{Kind: kind, Fault: &reports.Fault{Area: string(f.Area()), Command: f.String(), Hosts: f.Touches()}}
}

func (w *World) spoilDNS(fault fakedns.Fault) error {
	if err := w.dns.Inject(fault); err != nil {
		return badf("%w", err)
	}
	return nil
}

func (w *World) setLinks(active []faults.Fault) error {
	return engineError("changing the network", w.engine.SetLinks(links(active, w.Hosts())))
}

// links returns what the network faults among active do to the packets of hosts.
func links(active []faults.Fault, hosts []string) []engine.Link {
	var all []engine.Link
	for _, fault := range active {
		switch f := fault.(type) {
		case faults.Partition:
			cut := engine.Link{Port: f.Port, Loss: f.Loss, Reject: f.Reject}
			if cut.Loss == 0 {
				cut.Loss = 1
			}
			all = append(all, between(f.From, f.To, cut)...)
			if !f.OneWay {
				all = append(all, between(f.To, f.From, cut)...)
			}
		case faults.Isolate:
			cut := engine.Link{Loss: 1}
			all = slices.Concat(all, between(f.Hosts, hosts, cut), between(hosts, f.Hosts, cut))
		case faults.Lag:
			all = append(all, between(f.From, f.To, engine.Link{Delay: f.Delay})...)
		}
	}
	return all
}

// between returns link for each pair of different hosts.
func between(from, to []string, link engine.Link) []engine.Link {
	var all []engine.Link
	for _, link.From = range from {
		for _, link.To = range to {
			if link.From != link.To {
				all = append(all, link)
			}
		}
	}
	return all
}

// changeDisk reports the fault for this host alone, because hosts heal one by one.
func (w *World) changeDisk(h *host, fault faults.Fault) error {
	disk, only := h.disk, []string{h.name}
	var begun faults.Fault
	switch f := fault.(type) {
	case faults.DiskSlow:
		disk.SyncTime, begun = f.Sync, faults.DiskSlow{Hosts: only, Sync: f.Sync}
	case faults.DiskFull:
		disk.Full, begun = true, faults.DiskFull{Hosts: only}
	case faults.DiskError:
		disk.Failing, begun = true, faults.DiskError{Hosts: only}
	case faults.DiskHeal:
		disk = engine.Disk{}
	default:
		return badf("%T is not a fault; pass one of the types of package faults, by value", fault)
	}
	if err := h.machine.SetDisk(disk); err != nil {
		return engineError(fault.String(), err)
	}
	h.disk = disk
	w.mu.Lock()
	h.diskBroken = disk.Full || disk.Failing
	for _, s := range h.services {
		if s.live() && h.diskBroken {
			s.latest.metDiskFault = true
		}
	}
	w.mu.Unlock()
	if begun != nil {
		h.diskFaults = append(h.diskFaults, begun)
		w.emit(faultEvent(reports.KindFault, begun))
		return nil
	}
	for _, ended := range h.diskFaults {
		w.emit(faultEvent(reports.KindHeal, ended))
	}
	h.diskFaults = nil
	return nil
}
