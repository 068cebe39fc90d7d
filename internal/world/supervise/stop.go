package supervise

import (
	"cmp"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// Shutdown sends SIGTERM to all the services at once, and waits for the exits. Like
// systemd, it wakes one that is paused, and kills one that takes too long.
func (sv *Supervisor) Shutdown(names ...string) error { return sv.together(names, (*Service).shutdown) }

func (s *Service) shutdown() error {
	s.Host.power.Lock()
	r := s.requestStop()
	s.Host.power.Unlock()
	if r == nil {
		return nil
	}
	return r.terminate()
}

// terminate sends SIGTERM, and SIGKILL after the stop timeout. It waits for the exit.
func (r *Run) terminate() error {
	r.sv.mu.Lock()
	timeout := cmp.Or(r.Service.rules.StopTimeout, systemd.DefaultTimeout)
	r.sv.mu.Unlock()
	r.Probe.HangUp()
	r.process.Signal(engine.Terminate)
	r.setPaused(false)
	if timeout != systemd.Forever {
		kill := time.AfterFunc(timeout, func() {
			r.noteHung(timeout)
			r.process.Signal(engine.Kill)
		})
		defer kill.Stop()
	}
	return r.sv.Await(r.done)
}

// requestStop cancels any restart, and returns the run that is left to stop, or nil.
func (s *Service) requestStop() *Run {
	s.hold()
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	s.requests++
	if !s.live() {
		return nil
	}
	s.latest.stopping = true
	return s.latest
}

// Crash sends SIGKILL to every service before it waits for any to end. Like Pause
// and Resume, it fails if there is no process.
func (sv *Supervisor) Crash(names ...string) error {
	var killed []*Run
	err := sv.eachRun(names, func(r *Run) {
		sv.mu.Lock()
		r.killed = true
		sv.mu.Unlock()
		r.process.Signal(engine.Kill)
		killed = append(killed, r)
	})
	return cmp.Or(sv.awaitRuns(killed), err)
}

// Pause sends SIGSTOP.
func (sv *Supervisor) Pause(names ...string) error {
	return sv.eachRun(names, func(r *Run) { r.setPaused(true) })
}

// Resume sends SIGCONT.
func (sv *Supervisor) Resume(names ...string) error {
	return sv.eachRun(names, func(r *Run) { r.setPaused(false) })
}

func (sv *Supervisor) eachRun(names []string, signal func(*Run)) error {
	return sv.EachService(names, func(s *Service) error {
		s.Host.power.Lock()
		defer s.Host.power.Unlock()
		r := s.Live()
		if r == nil {
			return s.WrongState("running")
		}
		signal(r)
		return nil
	})
}

func (sv *Supervisor) awaitRuns(runs []*Run) error {
	for _, r := range runs {
		if err := sv.Await(r.done); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) setPaused(paused bool) {
	kind, signal := reports.KindResume, engine.Continue
	if paused {
		kind, signal = reports.KindPause, engine.Stop
	}
	r.sv.mu.Lock()
	process, changed := r.process, r.paused != paused && r.exit == nil
	if changed {
		r.paused = paused
		r.emit(reports.Event{Kind: kind})
		if paused {
			r.sv.noteHalt()
		}
	}
	r.sv.mu.Unlock()
	if changed && process != nil {
		process.Signal(signal)
	}
}

// Wipe deletes the data directory, and the WAL directory, of an etcd that is stopped.
func (sv *Supervisor) Wipe(names ...string) error {
	return sv.EachService(names, func(s *Service) error {
		s.Host.power.Lock()
		defer s.Host.power.Unlock()
		if s.Live() != nil {
			return outcome.Failf("%s is still running; stop it first with \"shutdown %s\"", s, s.Host.Name)
		}
		cfg := s.NextConfig()
		if err := sv.Files.Remove(s.Host.walDir(cfg)); err != nil {
			return err
		}
		sv.Emit(reports.Event{Kind: reports.KindWipe, Host: s.Host.Name})
		return sv.Files.Remove(s.Host.File(cfg.Dir, cfg.DataDir()))
	})
}
