package infra

import (
	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

// A disk is the condition of a host's disk, with the faults that made it so.
type disk struct {
	engine.Disk
	faults []faults.Fault
}

// changeDisk reports the fault for this host alone, because hosts heal one by one.
func (in *Infra) changeDisk(h *supervise.Host, fault faults.Fault) error {
	before, only := in.disks.Get(h), []string{h.Name}
	d := before
	var begun faults.Fault
	switch f := fault.(type) {
	case faults.DiskSlow:
		d.SyncTime, begun = f.Sync, faults.DiskSlow{Hosts: only, Sync: f.Sync}
	case faults.DiskFull:
		d.Full, begun = true, faults.DiskFull{Hosts: only}
	case faults.DiskError:
		d.Failing, begun = true, faults.DiskError{Hosts: only}
	case faults.DiskHeal:
		d = disk{}
	}
	if err := h.SetDisk(d.Disk); err != nil {
		return outcome.FromEngine(fault.String(), err)
	}
	if begun != nil {
		d.faults = append(d.faults, begun)
		in.sv.Emit(faultEvent(reports.KindFault, begun))
	} else {
		for _, ended := range before.faults {
			in.sv.Emit(faultEvent(reports.KindHeal, ended))
		}
	}
	in.disks.Set(h, d)
	return nil
}

func (in *Infra) healOneDisk(heal faults.Heal) error {
	for _, h := range in.sv.Hosts() {
		ended, left := takeOut(in.disks.Get(h).faults, heal)
		if ended == nil {
			continue
		}
		d := disk{faults: left}
		for _, fault := range left {
			switch f := fault.(type) {
			case faults.DiskSlow:
				d.SyncTime = f.Sync
			case faults.DiskFull:
				d.Full = true
			case faults.DiskError:
				d.Failing = true
			}
		}
		if err := h.SetDisk(d.Disk); err != nil {
			return outcome.FromEngine(heal.String(), err)
		}
		in.disks.Set(h, d)
		in.sv.Emit(faultEvent(reports.KindHeal, ended))
	}
	return nil
}
