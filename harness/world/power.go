package world

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/reports"
)

// boot powers a host on, if it is off, and starts its programs.
func (w *World) boot(h *host) error {
	h.power.Lock()
	w.mu.Lock()
	off := h.off
	h.off = false
	w.mu.Unlock()
	var err error
	if off {
		err = engineError("powering on "+h.name, h.machine.PowerOn())
		w.emit(reports.Event{Kind: reports.KindPowerOn, Host: h.name})
	}
	h.power.Unlock()
	for _, s := range w.bootPrograms(h) {
		if off && err == nil {
			err = w.start(s)
		}
	}
	return err
}

// PowerOff silences all the hosts at once. Writes that were not synced may be lost or torn.
func (w *World) PowerOff(hosts ...string) error {
	return w.together(hosts, func(s *service) error { return w.powerOff(s.host, false) })
}

func (w *World) powerOff(h *host, clean bool) error {
	h.power.Lock()
	defer h.power.Unlock()
	w.mu.Lock()
	off, services := h.off, h.services
	h.off = true
	w.mu.Unlock()
	if off {
		return nil
	}
	var runs []*run
	for _, s := range services {
		if r := w.orderStop(s); r != nil {
			runs = append(runs, r)
		}
	}
	w.emit(reports.Event{Kind: reports.KindPowerOff, Host: h.name})
	if err := h.machine.PowerOff(clean); err != nil {
		return engineError("powering off "+h.name, err)
	}
	for _, r := range runs {
		if err := w.await(r.done); err != nil {
			return err
		}
	}
	return nil
}

// RebootOptions say how a host goes down.
type RebootOptions struct {
	Hard bool          // cut the power, in place of a shutdown
	Down time.Duration // how long the host is silent; a script's default is 5 s
}

// Reboot takes all the hosts down at once, and returns when each has started its
// programs and etcd again. On a host with boot programs, it starts etcd only if the
// scenario has done so before.
func (w *World) Reboot(opts RebootOptions, hosts ...string) error {
	return w.together(hosts, func(s *service) error {
		h := s.host
		programs := w.bootPrograms(h)
		if !opts.Hard {
			for _, stopping := range slices.Backward(append([]*service{s}, programs...)) {
				if err := w.shutdown(stopping); err != nil {
					return err
				}
			}
		}
		if err := w.powerOff(h, !opts.Hard); err != nil {
			return err
		}
		if err := w.Sleep(opts.Down); err != nil {
			return err
		}
		w.mu.Lock()
		wanted := len(programs) == 0 || s.wanted && !s.managed
		w.mu.Unlock()
		if err := w.boot(h); err != nil || !wanted {
			return err
		}
		return w.start(s)
	})
}
