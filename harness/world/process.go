package world

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

const stopTimeout = 90 * time.Second // systemd's

// Start powers the hosts on if need be, starts etcd unless it runs, and returns at
// once. An etcd that one of the host's boot programs manages is left to that program.
func (w *World) Start(hosts ...string) error {
	return w.eachService(hosts, func(s *service) error {
		w.mu.Lock()
		left := s.managed && len(s.host.atBoot) > 0 && slices.Contains(hosts, s.host.name)
		s.wanted = s.wanted || !left
		w.mu.Unlock()
		if err := w.boot(s.host); err != nil || left {
			return err
		}
		return w.start(s)
	})
}

// start does nothing if the host has lost its power again meanwhile.
func (w *World) start(s *service) error {
	h := s.host
	h.power.Lock()
	for r := w.liveRun(s); r != nil; r = w.liveRun(s) {
		ending := w.isEnding(r)
		h.power.Unlock() // a slow shutdown must not hold up a crash
		if !ending {
			return nil
		}
		if err := w.await(r.done); err != nil {
			return err
		}
		h.power.Lock()
	}
	defer h.power.Unlock()
	w.mu.Lock()
	off := h.off
	s.finished, s.overrides = nil, nil
	s.orders++
	w.mu.Unlock()
	if off {
		return nil
	}
	return w.spawn(s)
}

func (w *World) isEnding(r *run) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return r.stopping || r.killed || isClosed(r.process.Done())
}

// Shutdown sends SIGTERM to etcd, if it runs, on all the hosts at once, and waits
// for the exits. Like systemd, it wakes a paused etcd, and kills one after 90 s.
func (w *World) Shutdown(hosts ...string) error { return w.together(hosts, w.shutdown) }

func (w *World) shutdown(s *service) error {
	s.host.power.Lock()
	r := w.orderStop(s)
	s.host.power.Unlock()
	if r == nil {
		return nil
	}
	r.probe.hangUp() // etcd would wait for the harness's own connections
	r.process.Signal(engine.Terminate)
	w.setPaused(r, false)
	kill := time.AfterFunc(stopTimeout, func() { r.process.Signal(engine.Kill) })
	defer kill.Stop()
	return w.await(r.done)
}

// orderStop cancels any restart, and returns the run that is left to stop, or nil.
func (w *World) orderStop(s *service) *run {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.orders++; !s.live() {
		return nil
	}
	s.latest.stopping = true
	return s.latest
}

// Crash sends SIGKILL to etcd: connections are reset, and written data stays.
// Like Pause and Resume, it fails if there is no process.
func (w *World) Crash(hosts ...string) error {
	return w.eachProcess(hosts, func(r *run) {
		w.mu.Lock()
		r.killed = true
		w.mu.Unlock()
		r.process.Signal(engine.Kill)
	}, true)
}

// Pause sends SIGSTOP to etcd.
func (w *World) Pause(hosts ...string) error {
	return w.eachProcess(hosts, func(r *run) { w.setPaused(r, true) }, false)
}

// Resume sends SIGCONT to etcd.
func (w *World) Resume(hosts ...string) error {
	return w.eachProcess(hosts, func(r *run) { w.setPaused(r, false) }, false)
}

// eachProcess signals every host's etcd before it waits for any to end.
func (w *World) eachProcess(hosts []string, signal func(*run), wait bool) error {
	var signalled []*run
	err := w.eachService(hosts, func(s *service) error {
		s.host.power.Lock()
		defer s.host.power.Unlock()
		r := w.liveRun(s)
		if r == nil {
			return w.wrongState(s, "running")
		}
		signal(r)
		signalled = append(signalled, r)
		return nil
	})
	for _, r := range signalled {
		if wait {
			if err := w.await(r.done); err != nil {
				return err
			}
		}
	}
	return err
}

func (w *World) setPaused(r *run, paused bool) {
	kind, signal := reports.KindResume, engine.Continue
	if paused {
		kind, signal = reports.KindPause, engine.Stop
	}
	w.mu.Lock()
	process, changed := r.process, r.paused != paused && r.exit == nil
	if changed {
		r.paused = paused
		w.emitFor(r, reports.Event{Kind: kind})
		if paused {
			w.noteHalt()
		}
	}
	w.mu.Unlock()
	if changed && process != nil {
		process.Signal(signal)
	}
}

// Wipe deletes the data directory, and the WAL directory, of an etcd that is stopped.
func (w *World) Wipe(hosts ...string) error {
	return w.eachService(hosts, func(s *service) error {
		s.host.power.Lock()
		defer s.host.power.Unlock()
		if w.liveRun(s) != nil {
			return failf("%s is still running; stop it first with \"shutdown %s\"", s, s.host.name)
		}
		cfg := w.nextSettings(s)
		if err := w.Remove(hostFile(s.host, cfg.dir, cfg.walDir())); err != nil {
			return err
		}
		return w.Remove(hostFile(s.host, cfg.dir, cfg.dataDir()))
	})
}

// Running asserts that etcd runs, and is not paused.
func (w *World) Running(hosts ...string) error {
	return w.eachService(hosts, func(s *service) error {
		_, err := w.runningRun(s)
		return err
	})
}

// Paused asserts that etcd is paused.
func (w *World) Paused(hosts ...string) error {
	return w.eachService(hosts, func(s *service) error {
		if r := w.liveRun(s); r == nil || !w.isPaused(r) {
			return w.wrongState(s, "paused")
		}
		return nil
	})
}

func (w *World) isPaused(r *run) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return r.paused
}

func (w *World) runningRun(s *service) (*run, error) {
	if r := w.liveRun(s); r != nil && !w.isPaused(r) {
		return r, nil
	}
	return nil, w.wrongState(s, "running")
}

func (w *World) wrongState(s *service, want string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return failf("want %s %s, but it %s", s, want, s.state())
}
