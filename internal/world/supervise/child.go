package supervise

import (
	"fmt"
	"slices"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

// A lineage says where a process comes from.
type lineage struct {
	origin *Run // that of the service whose process it is, or descends from; else nil
	run    *Run // nil unless it is that run's own process
	entry  *Run // nil unless it is that run's entrypoint, or descends from it
	shell  bool // it is a shell that the harness has started, or descends from one
	// prepare, if set, may change each program that descends from it.
	prepare func(*Host, engine.Spec) engine.Spec
}

// equip gives a process its host's version of etcd, and the functions through which it reaches the supervisor.
func (h *Host) equip(spec engine.Spec, from lineage) engine.Spec {
	h.sv.mu.Lock()
	if engine.OfEtcd(spec.Program) {
		spec.Version = h.version
	}
	h.sv.mu.Unlock()
	spec.Etcd = h.localEtcd(spec.Program, from.run)
	spec.Init = hostInit{h, from.prepare}
	spec.Noted = func(note engine.Note) { h.note(spec.Program, note) }
	spec.Child = func(c engine.Child) error { return h.startChild(c, from) }
	return spec
}

// startChild starts what a process has asked for. An etcd server that comes from a service becomes the
// host's member, unless that runs already.
func (h *Host) startChild(c engine.Child, from lineage) error {
	h.power.Lock()
	defer h.power.Unlock()
	if !c.Replaces {
		from.run = nil
	}
	if from.prepare != nil {
		c.Spec = from.prepare(h, c.Spec)
	}
	spec := h.equip(c.Spec, from)
	cfg, isServer := h.serverConfig(spec)
	switch {
	case !isServer || from.origin == nil:
	case from.entry != nil && from.entry.Service.Program == engine.Etcd:
		if !from.entry.hasServer() {
			return from.entry.startServer(c, spec, cfg, from.run != nil)
		}
	case from.run != nil:
		from.run.becomeMember(cfg)
		spec.Apart = servesProfiles(cfg)
	case h.Member().Live() == nil:
		return h.service(engine.Etcd).adopt(cfg, from.origin, func(own engine.Spec) (engine.Process, error) {
			own.Args, own.OpenFiles = spec.Args, spec.OpenFiles
			return c.Start(own)
		})
	}
	process, err := c.Start(spec)
	if err != nil {
		return fmt.Errorf("starting %s on %s: %w", spec.Program, h.Name, err)
	}
	if from.shell && from.run == nil && h.sv.mayChangeEtcd(spec.Program) {
		h.report(spec, process)
	}
	return nil
}

// mayChangeEtcd reports whether the oracles must hear of a program that a script runs.
func (sv *Supervisor) mayChangeEtcd(program string) bool {
	return program == engine.Etcdctl || program == engine.Etcdutl || program == engine.Curl || sv.IsUsers(program)
}

// report tells of a child's start and of its exit, as of a command's.
func (h *Host) report(spec engine.Spec, process engine.Process) {
	h.emitStart(spec)
	go func() { _, _ = (&Command{process, h, spec.Program}).Wait() }() // its parent gets the result
}

// serverConfig returns the configuration of a process that would be a member.
func (h *Host) serverConfig(spec engine.Spec) (etcdconf.Config, bool) {
	if spec.Program != engine.Etcd || slices.ContainsFunc(spec.Args, etcdconf.OnlyPrints) {
		return etcdconf.Config{}, false
	}
	flags, err := etcdconf.ParseCommandLine(spec.Args)
	launch := etcdconf.Launch{Flags: flags, Env: spec.Env, Dir: spec.Dir}
	return h.readConfig(launch), err == nil && !engine.IsProxy(spec.Args)
}

// adopt makes a program's child a run of the service. It needs the host's power lock.
func (s *Service) adopt(cfg etcdconf.Config, parent *Run, start func(engine.Spec) (engine.Process, error)) error {
	s.sv.mu.Lock()
	s.embedded, s.managed, s.finished = &cfg, true, nil
	s.requests++
	s.sv.mu.Unlock()
	return s.begin(&Run{config: cfg, Adopted: true, parent: parent}, start)
}

// starter returns the service whose child the latest run was, or else s itself.
func (s *Service) starter() *Service {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	if s.latest != nil && s.latest.parent != nil {
		return s.latest.parent.Service
	}
	return s
}

// lostChild reports whether the run's child was the host's member, and was stopped or killed by the
// scenario or met a broken disk. It needs Supervisor.mu held.
func (r *Run) lostChild() bool {
	return slices.ContainsFunc(r.Host.services, func(s *Service) bool {
		child := s.latest
		return child != nil && child.parent == r && (child.stopping || child.killed || child.metDiskFault)
	})
}

// servesProfiles reports whether etcd would report on the whole OS process that it runs in.
func servesProfiles(cfg etcdconf.Config) bool { return cfg.IsOn("enable-pprof") }
