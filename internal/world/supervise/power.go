package supervise

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// boot powers a host on, if it is off, and starts its programs.
func (h *Host) boot() error {
	h.power.Lock()
	h.sv.mu.Lock()
	wasOff := h.off
	h.off = false
	h.sv.mu.Unlock()
	if !wasOff {
		h.power.Unlock()
		return nil
	}
	h.resetUnits()
	err := outcome.FromEngine("powering on "+h.Name, h.Machine.PowerOn())
	h.sv.Emit(reports.Event{Kind: reports.KindPowerOn, Host: h.Name})
	h.power.Unlock()
	for _, s := range h.bootPrograms() {
		if err == nil {
			err = s.start()
		}
	}
	return err
}

// bootPrograms returns the programs that start when h does, in order.
func (h *Host) bootPrograms() []*Service {
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	return slices.Clone(h.atBoot)
}

// PowerOn powers the hosts on if they are off, and starts the programs that start with them.
func (sv *Supervisor) PowerOn(names ...string) error { return sv.EachHost(names, (*Host).boot) }

// PowerOff silences all the hosts at once. Writes that were not synced may be lost or torn.
func (sv *Supervisor) PowerOff(names ...string) error {
	return sv.PowerOffLosing(engine.LoseWrites, names...)
}

// PowerOffLosing is PowerOff with a choice of what the disks lose.
func (sv *Supervisor) PowerOffLosing(loss engine.Loss, names ...string) error {
	if err := sv.checkLoss(loss); err != nil {
		return err
	}
	return sv.together(names, func(s *Service) error { return s.Host.powerOff(loss) })
}

func (sv *Supervisor) checkLoss(loss engine.Loss) error {
	switch {
	case loss == engine.LoseWrites:
		return nil
	case !loss.IsHarsh():
		return outcome.Badf("there is no loss %q; want %q, %q, or none for the default", loss, engine.LoseStrict, engine.LoseAll)
	case !sv.Engine.Kind().Can(engine.DiskFaults):
		return outcome.FromEngine("a power loss with -loss="+string(loss), engine.ErrUnsupported)
	}
	return nil
}

func (h *Host) powerOff(loss engine.Loss) error {
	h.power.Lock()
	defer h.power.Unlock()
	h.sv.mu.Lock()
	wasOff, services := h.off, h.services
	h.off = true
	h.sv.mu.Unlock()
	if wasOff {
		return nil
	}
	var runs []*Run
	for _, s := range services {
		if r := s.requestStop(); r != nil {
			runs = append(runs, r)
		}
	}
	h.sv.Emit(reports.Event{Kind: reports.KindPowerOff, Host: h.Name})
	if err := h.Machine.PowerOff(loss); err != nil {
		return outcome.FromEngine("powering off "+h.Name, err)
	}
	return h.sv.awaitRuns(runs)
}

// RebootOptions say how a host goes down.
type RebootOptions struct {
	Hard bool          // cut the power, in place of a shutdown
	Down time.Duration // how long the host is silent
	Loss engine.Loss   // what the disk loses; only with Hard
}

// Reboot takes all the hosts down at once, and returns when each has started its
// programs and etcd again. On a host with boot programs, it starts etcd only if the
// scenario has done so before.
func (sv *Supervisor) Reboot(opts RebootOptions, names ...string) error {
	loss := opts.Loss
	if !opts.Hard {
		if loss != engine.LoseWrites {
			return outcome.Badf("an orderly reboot loses nothing; make it a hard one, or leave out the loss")
		}
		loss = engine.LoseNothing
	}
	if err := sv.checkLoss(opts.Loss); err != nil {
		return err
	}
	return sv.together(names, func(s *Service) error {
		h := s.Host
		programs := h.bootPrograms()
		if !opts.Hard {
			for _, stopping := range slices.Backward(append([]*Service{s}, programs...)) {
				if err := stopping.shutdown(); err != nil {
					return err
				}
			}
		}
		if err := h.powerOff(loss); err != nil {
			return err
		}
		if err := sv.Sleep(opts.Down); err != nil {
			return err
		}
		starter := s.starter()
		sv.mu.Lock()
		wanted := len(programs) == 0 || s.wanted && !s.managed || starter != s
		sv.mu.Unlock()
		if err := h.boot(); err != nil || !wanted {
			return err
		}
		return starter.start()
	})
}
