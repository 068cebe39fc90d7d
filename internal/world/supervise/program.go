package supervise

import (
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// localEtcd is what one of the user's programs may do to the etcd of its host.
type localEtcd struct {
	host *Host
	run  *Run // the program's own; nil unless it is a service
}

// localEtcd returns nil unless the program is the user's.
func (h *Host) localEtcd(program string, r *Run) engine.LocalEtcd {
	if !h.sv.IsUsers(program) {
		return nil
	}
	return localEtcd{h, r}
}

func (l localEtcd) etcd() *Service { return l.host.service(engine.Etcd) }

func (l localEtcd) Running() bool { return l.etcd().Live() != nil }

func (l localEtcd) Stop() error { return l.etcd().shutdown() }

func (l localEtcd) Start(args []string) error {
	flags, err := etcdconf.ParseFlags(args)
	if err != nil {
		return outcome.Bad(err)
	}
	s := l.etcd()
	s.Host.power.Lock()
	defer s.Host.power.Unlock()
	s.sv.mu.Lock()
	refused := s.Host.off || s.live()
	if !refused {
		s.overrides, s.managed, s.finished = flags, true, nil
		s.requests++
	}
	s.sv.mu.Unlock()
	if refused {
		return s.WrongState("stopped")
	}
	return s.spawn()
}

func (l localEtcd) Embedded(flags []string) {
	if r := l.run; r != nil {
		r.sv.mu.Lock()
		r.Service.linksEtcd = true
		r.sv.mu.Unlock()
		r.becomeMember(etcdconf.Config{Launch: etcdconf.Launch{Flags: flags, Dir: r.Config().Dir}})
	}
}

// becomeMember hears that the run's own process starts etcd inside itself, or turns into it.
func (r *Run) becomeMember(cfg etcdconf.Config) {
	sv, h := r.sv, r.Host
	hasData := h.hasData(cfg)
	r.readLogFile(true)
	defer r.announce()
	sv.mu.Lock()
	defer sv.mu.Unlock()
	r.HadData = hasData
	if r.embeds { // the program has closed one server and starts another
		sv.Emit(reports.Event{Kind: reports.KindExit, Host: h.Name, Program: engine.Etcd, Exit: &reports.Exit{Asked: true}})
	}
	r.config, r.embeds, r.Service.embedded, h.embedder = cfg, true, &cfg, r.Service
	sv.Emit(reports.Event{Kind: reports.KindStart, Host: h.Name, Program: engine.Etcd, Start: &reports.Start{
		Args: cfg.Flags, Env: cfg.Env, Service: true, HasData: hasData, WALDir: h.walDir(cfg),
	}})
}

// endingChild returns an adopted run whose process is done, though its end is not yet recorded.
// A service's end comes after that of the child that it takes with it.
func (s *Service) endingChild() *Run {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	if r := s.latest; s.live() && r.Adopted && r.process != nil && IsClosed(r.process.Done()) {
		return r
	}
	return nil
}
