package supervise

import (
	"fmt"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
	"github.com/etcdsim/etcdsim/reports"
)

// Define replaces all that was set for the service with a unit, whose command line gave
// launch. Like "systemctl daemon-reload", it forgets the starts that count against the limit.
func (s *Service) Define(launch etcdconf.Launch, unit *systemd.Service) {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	s.launch, s.restart, s.restartDelay = launch, Restart(unit.Restart), unit.RestartSec
	s.rules, s.unitRestarts, s.count.starts, s.entrypoint = unit.Rules, true, 0, nil
}

// Journal reports a line about the service's unit. It takes only the lock of events.
func (s *Service) Journal(text string) {
	s.sv.Emit(reports.Event{Kind: reports.KindUnit, Host: s.Host.Name, Text: text})
}

// onReady returns what the engine calls with etcd's notice, or nil if none can reach systemd.
func (r *Run) onReady() func() {
	if r.rules.Readiness != systemd.ReadyOnNotice {
		return nil
	}
	return func() {
		r.sv.mu.Lock()
		defer r.sv.mu.Unlock()
		r.ready = true
	}
}

// limitStart stops the run if it is not ready when the unit's start timeout runs out.
func (r *Run) limitStart() {
	timer := time.NewTimer(r.rules.StartTimeout)
	defer timer.Stop()
	select {
	case <-r.done:
		return
	case <-r.sv.ctx.Done():
		return
	case <-timer.C:
	}
	r.sv.mu.Lock()
	late := !r.ready && !r.stopping && !r.killed && r.exit == nil
	if late {
		r.timedOut = true
		r.Service.Journal(fmt.Sprintf("%s %s", r.Service, r.timeoutText()))
	}
	r.sv.mu.Unlock()
	if late {
		_ = r.terminate() // it fails only if the world has closed
	}
}

// timeoutText completes "etcd on n1 ...", for a run whose start timed out.
func (r *Run) timeoutText() string {
	why := "etcd reports that it is ready only once it has joined a quorum"
	if r.rules.Readiness == systemd.NeverReady {
		why = "this unit's Type= waits for a sign that cannot come"
	}
	return fmt.Sprintf("was stopped by systemd, as its start timed out after %v (%s)", r.rules.StartTimeout, why)
}

// makeDirectories makes those of StateDirectory= and its siblings.
func (h *Host) makeDirectories(dirs []systemd.Directory) error {
	for _, dir := range dirs {
		name := h.File("/", dir.Path)
		if dir.Kind == systemd.Configuration && h.sv.Files.Has(name) {
			continue
		}
		if err := h.sv.Files.Mkdir(name); err != nil {
			return err
		}
		if err := h.sv.Files.Chmod(name, dir.Mode); err != nil {
			return err
		}
	}
	return nil
}

// removeRuntimeDirectories removes those of the run that do not outlive this end of it.
// Those of a host without power wait for its boot.
func (r *Run) removeRuntimeDirectories(exit *reports.Exit) {
	r.sv.mu.Lock()
	off, again := r.Host.off, r.restartsAfter(exit)
	r.sv.mu.Unlock()
	for _, dir := range r.rules.Directories {
		stays := dir.Preserve == systemd.PreserveYes || dir.Preserve == systemd.PreserveRestart && again
		if !off && !stays {
			r.Host.removeIfRuntime(dir)
		}
	}
}

// resetUnits drops what systemd keeps in memory, for a host that boots.
func (h *Host) resetUnits() {
	var dirs []systemd.Directory
	h.sv.mu.Lock()
	for _, s := range h.services {
		s.count, dirs = startCount{}, append(dirs, s.rules.Directories...)
	}
	h.sv.mu.Unlock()
	for _, dir := range dirs {
		h.removeIfRuntime(dir)
	}
}

func (h *Host) removeIfRuntime(dir systemd.Directory) {
	if dir.Kind != systemd.Runtime {
		return
	}
	if err := h.sv.Files.Remove(h.File("/", dir.Path)); err != nil {
		h.sv.Abort(err)
	}
}
