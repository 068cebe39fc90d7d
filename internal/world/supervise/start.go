package supervise

import (
	"fmt"
	"slices"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/reports"
)

// Start powers the hosts on if need be, starts each service unless it runs, and returns
// at once. An etcd that one of the host's boot programs manages is left to that program.
// If it was a service's child, that service is started in its place.
func (sv *Supervisor) Start(names ...string) error {
	return sv.EachService(names, func(s *Service) error {
		if slices.Contains(names, s.Host.Name) {
			s = s.starter()
		}
		sv.mu.Lock()
		leftToProgram := s.managed && len(s.Host.atBoot) > 0 && slices.Contains(names, s.Host.Name)
		s.wanted = s.wanted || !leftToProgram
		sv.mu.Unlock()
		if err := s.Host.boot(); err != nil || leftToProgram {
			return err
		}
		return s.start()
	})
}

// start waits for a run that is on its way down. It does nothing if the host has
// lost its power again meanwhile.
func (s *Service) start() error {
	sv, h := s.sv, s.Host
	h.power.Lock()
	for r := s.Live(); r != nil; r = s.Live() {
		ending := r.IsLeaving() || IsClosed(r.process.Done())
		h.power.Unlock() // a slow shutdown must not hold up a crash
		if !ending {
			return nil
		}
		if err := sv.Await(r.done); err != nil {
			return err
		}
		h.power.Lock()
	}
	var keeper Keeper
	defer func() {
		h.power.Unlock()
		if keeper != nil {
			keeper.Release()
		}
	}()
	sv.mu.Lock()
	off := h.off
	if !off {
		keeper, s.held = s.keeper, false
	}
	refused := !off && !s.admitStart()
	if !refused {
		s.finished, s.overrides = nil, nil
	}
	if !refused && s.Program == engine.Etcd && s.keeper == nil {
		s.embedded = nil
	}
	s.requests++
	sv.mu.Unlock()
	switch {
	case off || keeper != nil:
		return nil
	case refused:
		return fmt.Errorf("%w\nthe limit refuses this start too; wait for its interval to pass, or run \"unit\" again",
			s.WrongState("started"))
	}
	return s.spawn()
}

// spawn starts a run. It needs the host's power lock, and no run that is live.
func (s *Service) spawn() error {
	sv, h, cfg := s.sv, s.Host, s.launchConfig()
	sv.mu.Lock()
	rules, entrypoint := s.rules, s.entrypoint
	sv.mu.Unlock()
	if err := h.makeDirectories(rules.Directories); err != nil {
		return err
	}
	if cfg.Dir != "" {
		dir := h.File("/", cfg.Dir)
		if mode, err := sv.Files.Stat(dir); err != nil || !mode.IsDir() {
			return outcome.Badf("the working directory of %s does not exist; make it with \"mkdir %s\"", s, dir)
		}
	}
	return s.begin(&Run{config: cfg, rules: rules, entrypoint: entrypoint}, h.Machine.Start)
}

// begin completes a run that has its configuration, and has start make its process.
func (s *Service) begin(r *Run, start func(engine.Spec) (engine.Process, error)) error {
	sv, h, cfg, rules := s.sv, s.Host, r.config, r.rules
	r.Service, r.Host, r.HadData, r.Version, r.sv, r.done = s, h, h.hasData(cfg), h.Version(), sv, make(chan struct{})
	r.Probe = probe.New(sv.ctx, probeTarget{r}, &sv.Keys)

	sv.mu.Lock()
	previous := s.latest
	s.latest, r.Request, r.metDiskFault = r, s.requests, h.diskBroken
	r.metFileLimit, r.metDamage = h.limits.OpenFiles != 0, h.damaged
	r.Retried = s.mayRestart() || s.managed
	sv.mu.Unlock()
	r.announce()
	sv.Emit(reports.Event{Kind: reports.KindStart, Host: h.Name, Program: s.Program, Start: &reports.Start{
		Args: cfg.Flags, Env: cfg.Env, Service: true, HasData: r.HadData, Version: r.shownVersion(), Entrypoint: r.entrypoint,
		WALDir: h.walDir(cfg), OpenFiles: rules.OpenFiles,
	}})
	program, args := s.command()
	from := lineage{origin: r, run: r}
	if len(r.entrypoint) > 0 {
		program, args = throughShell(r.entrypoint)
		from.entry, from.shell = r, true
	}
	spec := engine.Spec{
		Program: program, Args: append(args, cfg.Flags...), Env: slices.Clone(cfg.Env), Dir: cfg.Dir,
		Service: true, OpenFiles: rules.OpenFiles,
	}
	spec = r.follow(spec, cfg)
	process, err := start(h.equip(spec, from))

	sv.mu.Lock()
	paused := r.paused
	r.process = process
	if err != nil {
		s.latest, r.exit = previous, &reports.Exit{Code: -1}
		close(r.done)
	} else if previous != nil && previous.exit.Asked {
		previous.log = runLog{} // only an exit of its own is ever explained
	}
	sv.mu.Unlock()
	if err != nil {
		return outcome.FromEngine("starting "+s.String(), err)
	}
	if paused { // a breakpoint matched before the engine returned
		process.Signal(engine.Stop)
	}
	go r.watch()
	if rules.Readiness != systemd.ReadyAtOnce && rules.StartTimeout != systemd.Forever {
		go r.limitStart()
	}
	return nil
}

// follow makes a process tell the run what it does.
func (r *Run) follow(spec engine.Spec, cfg etcdconf.Config) engine.Spec {
	spec.Apart = servesProfiles(cfg) && (r.entrypoint == nil || spec.Program == engine.Etcd)
	spec.Output = func(_ engine.Stream, line []byte) { r.onLine(line) }
	spec.Ready = r.onReady()
	spec.Syncing = func() { r.reach(func(c Cue) bool { return c == Sync{} }) }
	return spec
}

// command returns the program that the service runs, and what comes before its flags.
func (s *Service) command() (program string, args []string) {
	if s.IsProxy() {
		return engine.Etcd, []string{s.Program, "start"}
	}
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	return s.Program, slices.Clone(s.subcommand)
}

// IsProxy reports whether the service is etcd's gateway or gRPC proxy. It is false for a user's program that has the name of one.
func (s *Service) IsProxy() bool {
	return slices.Contains(engine.Proxies(), s.Program) && !s.sv.IsUsers(s.Program)
}

// shownVersion is empty for a user's program.
func (r *Run) shownVersion() string {
	if program, _ := r.Service.command(); program != engine.Etcd {
		return ""
	}
	return string(r.Version)
}

// watch records the end of a run, and applies the restart policy.
func (r *Run) watch() {
	sv, s := r.sv, r.Service
	if sv.Await(r.process.Done()) != nil {
		return
	}
	if child := r.Host.service(engine.Etcd).endingChild(); child != nil && child != r && sv.Await(child.done) != nil {
		return
	}
	exit := reportExit(r.process.Exit())
	r.removeRuntimeDirectories(exit)
	r.readLogFile(true)
	if r.IsMember() {
		r.MemberID() // while the WAL is still there
	}
	sv.mu.Lock()
	// A panic is the program's own doing, even on its way down.
	exit.Asked = exit.Panic == "" && (r.stopping || r.killed || r.Adopted && exit.Signal != "")
	exit.ByKubelet = exit.Asked && r.condemned != ""
	r.exit, r.paused, s.finished, r.bereft = exit, false, r, r.lostChild()
	if exit.Panic != "" {
		s.panicked = append(s.panicked, r)
	}
	r.restarts = r.restartsAfter(exit)
	again, delay := r.restarts, s.restartDelay
	r.emit(reports.Event{Kind: reports.KindExit, Exit: exit})
	sv.noteHalt()
	sv.mu.Unlock()
	close(r.done)
	r.Probe.HangUp()

	if again {
		r.restartAfter(delay)
	}
}

func reportExit(exit engine.Exit) *reports.Exit {
	report := &reports.Exit{Code: exit.Code, Panic: exit.Panic, OutOfMemory: exit.OutOfMemory}
	switch exit.Signal {
	case engine.Terminate:
		report.Signal = "terminated"
	case engine.Kill:
		report.Signal = "killed"
	}
	return report
}
