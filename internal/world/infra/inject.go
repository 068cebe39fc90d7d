package infra

import (
	"reflect"
	"slices"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// Inject applies a fault. Faults add up, and last until their area is healed.
func (in *Infra) Inject(fault faults.Fault) error {
	if reflect.ValueOf(fault).Kind() != reflect.Struct {
		return notAFault(fault)
	}
	if err := fault.Validate(); err != nil {
		return outcome.Bad(err)
	}
	hosts, err := in.sv.HostsNamed(fault.Touches())
	if err != nil {
		return err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	switch f := fault.(type) {
	case faults.Partition, faults.Isolate, faults.Lag:
		return in.begin(f, in.setLinks(append(slices.Clone(in.active), f)))
	case faults.NetHeal:
		return in.heal(f.Area(), in.setLinks(nil))
	case faults.DNSFail, faults.DNSDelay:
		return in.begin(f, in.spoilDNS(f))
	case faults.Heal:
		return in.healOne(f)
	case faults.DNSHeal:
		in.dns.Heal()
		return in.heal(f.Area(), nil)
	case faults.Reset:
		for _, link := range between(f.From, f.To, engine.Link{}) {
			if err := in.sv.Engine.ResetConnections(link.From, link.To); err != nil {
				return outcome.FromEngine(f.String(), err)
			}
		}
	case faults.Forget:
		if err := in.forget(hosts); err != nil {
			return err
		}
	case faults.Clock:
		for _, h := range hosts {
			if err := h.Machine.StepClock(f.Offset); err != nil {
				return outcome.FromEngine(f.String(), err)
			}
		}
	case faults.DiskSlow, faults.DiskFull, faults.DiskError, faults.DiskHeal:
		for _, h := range hosts {
			if err := in.changeDisk(h, f); err != nil {
				return err
			}
		}
		return nil
	default:
		return notAFault(fault)
	}
	struck := faultEvent(reports.KindFault, fault)
	struck.Fault.Instant = true
	in.sv.Emit(struck)
	return nil
}

// begin records a lasting fault, unless applying it failed.
func (in *Infra) begin(fault faults.Fault, err error) error {
	if err == nil {
		in.active = append(in.active, fault)
		in.sv.Emit(faultEvent(reports.KindFault, fault))
	}
	return err
}

// heal forgets the faults of an area, unless ending them failed.
func (in *Infra) heal(area faults.Area, err error) error {
	if err != nil {
		return err
	}
	var left []faults.Fault
	for _, fault := range in.active {
		if fault.Area() == area {
			in.sv.Emit(faultEvent(reports.KindHeal, fault))
		} else {
			left = append(left, fault)
		}
	}
	in.active = left
	return nil
}

func faultEvent(kind reports.Kind, f faults.Fault) reports.Event {
	return reports.Event{Kind: kind, Fault: &reports.Fault{
		Area: string(f.Area()), Command: f.String(), Effect: faults.Effect(f), Hosts: f.Touches(),
	}}
}

func notAFault(fault faults.Fault) error {
	return outcome.Badf("%T is not a fault; pass one of the types of package faults, by value", fault)
}

// spoilDNS ignores a fault of another area.
func (in *Infra) spoilDNS(fault faults.Fault) error {
	switch f := fault.(type) {
	case faults.DNSFail:
		return outcome.Bad(in.dns.Inject(fakedns.Fault{Failure: fakedns.Failure(f.Mode), Name: f.Name, Clients: f.For}))
	case faults.DNSDelay:
		return outcome.Bad(in.dns.Inject(fakedns.Fault{Delay: f.Delay, Name: f.Name, Clients: f.For}))
	}
	return nil
}

// healOne ends the oldest fault with that line, by putting the others in force anew.
func (in *Infra) healOne(heal faults.Heal) error {
	if heal.Area() == faults.AreaDisk {
		return in.healOneDisk(heal)
	}
	ended, left := takeOut(in.active, heal)
	if ended == nil {
		return nil
	}
	if heal.Area() == faults.AreaDNS {
		in.dns.Heal()
		for _, fault := range left {
			if err := in.spoilDNS(fault); err != nil {
				return err
			}
		}
	} else if err := in.setLinks(left); err != nil {
		return err
	}
	in.active = left
	in.sv.Emit(faultEvent(reports.KindHeal, ended))
	return nil
}

// takeOut returns the fault that heal ends, or nil, and the others.
func takeOut(active []faults.Fault, heal faults.Heal) (ended faults.Fault, left []faults.Fault) {
	at := slices.IndexFunc(active, func(f faults.Fault) bool { return f.String() == heal.Line })
	if at < 0 {
		return nil, active
	}
	return active[at], slices.Concat(active[:at], active[at+1:])
}

// Heals returns what would end the faults that are in force.
func (in *Infra) Heals() []faults.Fault {
	in.mu.Lock()
	defer in.mu.Unlock()
	var heals []faults.Fault
	for _, heal := range []faults.Fault{faults.NetHeal{}, faults.DNSHeal{}} {
		if slices.ContainsFunc(in.active, func(f faults.Fault) bool { return f.Area() == heal.Area() }) {
			heals = append(heals, heal)
		}
	}
	for _, h := range in.sv.Hosts() {
		if len(in.disks.Get(h).faults) > 0 {
			heals = append(heals, faults.DiskHeal{Hosts: []string{h.Name}})
		}
	}
	return heals
}
