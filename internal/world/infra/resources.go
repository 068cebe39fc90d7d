package infra

import (
	"slices"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

// onOneHost returns a lasting fault of a disk, a limit or a processor for this host alone, because
// hosts heal one by one. It returns nil for the end of such faults.
func onOneHost(fault faults.Fault, host string) faults.Fault {
	only := []string{host}
	switch f := fault.(type) {
	case faults.DiskSlow:
		return faults.DiskSlow{Hosts: only, Sync: f.Sync}
	case faults.DiskThroughput:
		return faults.DiskThroughput{Hosts: only, Rate: f.Rate}
	case faults.DiskFull:
		return faults.DiskFull{Hosts: only}
	case faults.DiskError:
		return faults.DiskError{Hosts: only}
	case faults.OpenFiles:
		return faults.OpenFiles{Hosts: only, Limit: f.Limit}
	case faults.Memory:
		return faults.Memory{Hosts: only, Limit: f.Limit}
	case faults.CPUSlow:
		return faults.CPUSlow{Hosts: only, Point: f.Point}
	}
	return nil
}

// condition returns what a host's faults come to. Of two of a type, the later holds.
func condition(active []faults.Fault) (disk engine.Disk, limits engine.Limits) {
	for _, fault := range active {
		switch f := fault.(type) {
		case faults.DiskSlow:
			disk.SyncTime = f.Sync
		case faults.DiskThroughput:
			disk.Rate = int64(f.Rate)
		case faults.DiskFull:
			disk.Full = true
		case faults.DiskError:
			disk.Failing = true
		case faults.OpenFiles:
			limits.OpenFiles = f.Limit
		case faults.Memory:
			limits.Memory = int64(f.Limit)
		case faults.CPUSlow:
			limits.PointTime = f.Point
		}
	}
	return disk, limits
}

// changeResources begins a fault of a host's own, or ends those of an area.
func (in *Infra) changeResources(h *supervise.Host, fault faults.Fault) error {
	before := in.resources.Get(h)
	if begun := onOneHost(fault, h.Name); begun != nil {
		err := in.setResources(h, fault, append(slices.Clone(before), begun))
		if err == nil {
			in.sv.Emit(faultEvent(reports.KindFault, begun))
		}
		return err
	}
	inArea := func(f faults.Fault) bool { return f.Area() == fault.Area() }
	if err := in.setResources(h, fault, slices.DeleteFunc(slices.Clone(before), inArea)); err != nil {
		return err
	}
	for _, f := range before {
		if inArea(f) {
			in.sv.Emit(faultEvent(reports.KindHeal, f))
		}
	}
	return nil
}

// setResources puts active in force, of which change has altered one area.
func (in *Infra) setResources(h *supervise.Host, change faults.Fault, active []faults.Fault) (err error) {
	if disk, limits := condition(active); change.Area() == faults.AreaDisk {
		err = h.SetDisk(disk)
	} else {
		err = h.SetLimits(limits)
	}
	if err == nil {
		in.resources.Set(h, active)
	}
	return outcome.FromEngine(change.String(), err)
}

func (in *Infra) healOneResource(heal faults.Heal) error {
	for _, h := range in.sv.Hosts() {
		ended, left := takeOut(in.resources.Get(h), heal)
		if ended == nil {
			continue
		}
		if err := in.setResources(h, heal, left); err != nil {
			return err
		}
		in.sv.Emit(faultEvent(reports.KindHeal, ended))
	}
	return nil
}
