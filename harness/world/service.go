package world

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

const defaultRestartDelay = 100 * time.Millisecond // systemd's

// A service is a program that a host keeps, like a systemd unit. World.mu guards it.
type service struct {
	host    *host
	program string

	launch
	overrides    words     // flags that a program gave for the current start
	managed      bool      // a program has started it
	wanted       bool      // the scenario has started it
	embedded     *settings // of the etcd that the program last started inside itself
	restart      Restart
	restartDelay time.Duration

	// orders counts the requests to start and to stop. An automatic restart
	// happens only if none came since its run began.
	orders   int
	latest   *run   // running or not; nil before the first start
	finished *run   // the last that ended since the last request to start
	panicked []*run // every one
	excuses  []excuse
	triggers []*trigger
}

func (s *service) String() string { return s.program + " on " + s.host.name }

func (s *service) live() bool { return s.latest != nil && s.latest.exit == nil }

// A run is one process of a service.
type run struct {
	service  *service
	order    int // service.orders when it began; automatic restarts share it
	settings settings
	probe    *probe
	done     chan struct{} // closed once exit is set

	// Guarded by World.mu.
	process      engine.Process // nil while the engine starts it
	log          runLog
	embeds       bool
	paused       bool
	stopping     bool // by a shutdown or a loss of power
	killed       bool // by a crash, which a restart policy answers
	metDiskFault bool
	asserted     bool // the scenario expected its exit
	exit         *reports.Exit
}

// serviceOf returns the host's service for a program, making it on first use.
func (w *World) serviceOf(h *host, program string) *service {
	w.mu.Lock()
	defer w.mu.Unlock()
	if at := slices.IndexFunc(h.services, func(s *service) bool { return s.program == program }); at >= 0 {
		return h.services[at]
	}
	s := &service{host: h, program: program, restart: RestartNo, restartDelay: defaultRestartDelay}
	h.services = append(h.services, s)
	return s
}

// liveRun returns the run that has not ended, paused or not, or nil.
func (w *World) liveRun(s *service) *run {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.live() {
		return s.latest
	}
	return nil
}

func (w *World) liveRuns() []*run {
	w.mu.Lock()
	defer w.mu.Unlock()
	var runs []*run
	for _, h := range w.hosts {
		for _, s := range h.services {
			if s.live() {
				runs = append(runs, s.latest)
			}
		}
	}
	return runs
}

// spawn starts a run. It needs the host's power lock, and no run that is live.
func (w *World) spawn(s *service) error {
	h := s.host
	r := &run{service: s, settings: w.launchSettings(s), done: make(chan struct{})}
	r.probe = &probe{world: w, run: r}
	if dir := r.settings.dir; dir != "" {
		if mode, err := w.Stat(hostFile(h, "/", dir)); err != nil || !mode.IsDir() {
			return badf("the working directory of %s does not exist; make it with \"mkdir %s\"", s, hostFile(h, "/", dir))
		}
	}
	hasData := w.hasData(h, r.settings)

	w.mu.Lock()
	previous, version := s.latest, h.version
	s.latest, r.order, r.metDiskFault = r, s.orders, h.diskBroken
	if s.program == engine.Etcd {
		w.judge.started(r, hasData, s.restart != RestartNo || s.managed)
	}
	w.mu.Unlock()
	w.emit(reports.Event{Kind: reports.KindStart, Host: h.name, Program: s.program, Start: &reports.Start{
		Args: r.settings.flags, Env: r.settings.env, Service: true, HasData: hasData,
	}})
	process, err := h.machine.Start(engine.Spec{
		Program: s.program,
		Args:    slices.Clone(r.settings.flags),
		Env:     slices.Clone(r.settings.env),
		Dir:     r.settings.dir,
		Version: version,
		Etcd:    w.etcdFor(h, s.program, r),
		Output:  func(_ engine.Stream, line []byte) { w.onLine(r, line) },
		Syncing: func() { w.fire(r, func(t *trigger) bool { return t.pattern == nil }) },
	})

	w.mu.Lock()
	paused := r.paused
	if r.process = process; err != nil {
		s.latest, r.exit = previous, &reports.Exit{Code: -1}
		close(r.done)
	}
	w.mu.Unlock()
	if err != nil {
		return engineError("starting "+s.String(), err)
	}
	if paused { // a breakpoint matched before the engine returned
		process.Signal(engine.Stop)
	}
	go w.supervise(r)
	return nil
}

func (w *World) hasData(h *host, cfg settings) bool {
	return slices.ContainsFunc(w.files.list(hostFile(h, cfg.dir, cfg.walDir())),
		func(entry fs.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".wal") })
}

// supervise records the end of a run, and applies the restart policy.
func (w *World) supervise(r *run) {
	s := r.service
	select {
	case <-r.process.Done():
	case <-w.ctx.Done():
		return
	}
	exit := reportExit(r.process.Exit())
	w.mu.Lock()
	// A panic is the program's own doing, even on its way down.
	exit.Asked = exit.Panic == "" && (r.stopping || r.killed)
	r.exit, r.paused, s.finished = exit, false, r
	if exit.Panic != "" {
		s.panicked = append(s.panicked, r)
	}
	again := !r.stopping && (s.restart == RestartAlways || s.restart == RestartOnFailure && exit.Code != 0)
	wait := s.restartDelay
	w.emitFor(r, reports.Event{Kind: reports.KindExit, Exit: exit})
	w.noteHalt()
	w.mu.Unlock()
	close(r.done)
	r.probe.hangUp()

	if !again || w.Sleep(wait) != nil {
		return
	}
	s.host.power.Lock()
	defer s.host.power.Unlock()
	w.mu.Lock()
	again = s.orders == r.order
	w.mu.Unlock()
	if again {
		if err := w.spawn(s); err != nil {
			w.breakDown(err)
		}
	}
}

func reportExit(exit engine.Exit) *reports.Exit {
	report := &reports.Exit{Code: exit.Code, Panic: exit.Panic}
	switch exit.Signal {
	case engine.Terminate:
		report.Signal = "terminated"
	case engine.Kill:
		report.Signal = "killed"
	}
	return report
}

// state completes "etcd on n1 ...". It needs World.mu held.
func (s *service) state() string {
	r := s.latest
	switch {
	case s.host.off:
		return "is down, with its host powered off"
	case r == nil:
		return "was never started"
	case r.exit != nil:
		return r.ending()
	case r.paused:
		return "is paused"
	}
	return "is running"
}

// ending says how a finished run ended. It needs World.mu held.
func (r *run) ending() string {
	switch exit := r.exit; {
	case exit.Panic != "":
		return "exited with code 2: " + exit.Panic
	case exit.Asked && r.stopping:
		return "was stopped by the scenario"
	case exit.Asked:
		return "was killed by the scenario"
	case exit.Signal != "":
		return "was " + exit.Signal
	}
	return fmt.Sprintf("exited with code %d%s", r.exit.Code, r.log.lastWords())
}
