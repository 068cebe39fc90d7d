package infra

import (
	"reflect"
	"slices"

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
	case faults.Partition, faults.Isolate, faults.Lag, faults.Bandwidth, faults.MTU, faults.NoRoute:
		return in.begin(f, in.setLinks(append(slices.Clone(in.active), f)))
	case faults.NetHeal:
		return in.heal(f.Area(), in.setLinks(nil))
	case faults.DNSFail, faults.DNSDelay, faults.DNSShuffle:
		return in.begin(f, in.spoilDNS(f))
	case faults.DNSCache:
		in.addCache(f)
		return in.begin(f, nil)
	case faults.DNSFlush:
		if err := in.flushCaches(); err != nil {
			return err
		}
	case faults.Heal:
		return in.healOne(f)
	case faults.DNSHeal:
		in.healDNS()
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
	case faults.Damage:
		for _, h := range hosts {
			if err := in.damage(h, f); err != nil {
				return err
			}
		}
	case faults.DiskSlow, faults.DiskThroughput, faults.DiskFull, faults.DiskError, faults.DiskHeal,
		faults.OpenFiles, faults.Memory, faults.LimitHeal, faults.CPUSlow, faults.CPUHeal:
		for _, h := range hosts {
			if err := in.changeResources(h, f); err != nil {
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
	files, _ := f.(faults.OpenFiles)
	return reports.Event{Kind: kind, Fault: &reports.Fault{
		Area: string(f.Area()), Command: f.String(), Effect: faults.Effect(f), Hosts: f.Touches(), OpenFiles: files.Limit,
	}}
}

func notAFault(fault faults.Fault) error {
	return outcome.Badf("%T is not a fault; pass one of the types of package faults, by value", fault)
}

// healOne ends the oldest fault with that line, by putting the others in force anew.
func (in *Infra) healOne(heal faults.Heal) (err error) {
	ended, left := takeOut(in.active, heal)
	switch {
	case ended == nil:
		return in.healOneResource(heal)
	case heal.Area() == faults.AreaDNS:
		err = in.healOneDNS(heal, left)
	default:
		err = in.setLinks(left)
	}
	if err != nil {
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
	heals := needed(in.active, faults.NetHeal{}, faults.DNSHeal{})
	for _, h := range in.sv.Hosts() {
		only := []string{h.Name}
		own := []faults.Fault{faults.DiskHeal{Hosts: only}, faults.LimitHeal{Hosts: only}, faults.CPUHeal{Hosts: only}}
		heals = append(heals, needed(in.resources.Get(h), own...)...)
	}
	return heals
}

// needed returns those of the heals in whose area a fault is active.
func needed(active []faults.Fault, heals ...faults.Fault) []faults.Fault {
	return slices.DeleteFunc(heals, func(heal faults.Fault) bool {
		return !slices.ContainsFunc(active, func(f faults.Fault) bool { return f.Area() == heal.Area() })
	})
}
