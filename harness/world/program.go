package world

import (
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

// service returns what a name stands for: "n1/agent" is that program on n1, and
// "n1" is the host's member, which is etcd or the program that embeds it.
func (w *World) service(name string) (*service, error) {
	s, err := w.namedService(name)
	if err != nil || strings.Contains(name, "/") {
		return s, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.host.embedder != nil {
		return s.host.embedder, nil
	}
	return s, nil
}

// namedService is service for settings, which are etcd's unless a program is named.
func (w *World) namedService(name string) (*service, error) {
	hostName, program, named := strings.Cut(name, "/")
	h, err := w.host(hostName)
	switch {
	case err != nil:
		return nil, err
	case !named:
		program = engine.Etcd
	case program != engine.Etcd && !slices.Contains(w.programs, program):
		return nil, badf("there is no program %q; register it with harness.Main", program)
	}
	return w.serviceOf(h, program), nil
}

// eachService calls f for each in turn, but for none if a name is unknown.
func (w *World) eachService(names []string, f func(*service) error) error {
	return each(names, w.service, f)
}

// bootPrograms returns the programs that start when h does, in order.
func (w *World) bootPrograms(h *host) []*service {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(h.atBoot)
}

// isMember needs World.mu held.
func (r *run) isMember() bool { return r.service.program == engine.Etcd || r.embeds }

// emitFor reports an event of r, and again as etcd's if r embeds it. It needs World.mu held.
func (w *World) emitFor(r *run, event reports.Event) {
	event.Host, event.Program = r.service.host.name, r.service.program
	w.emit(event)
	if r.embeds {
		event.Program = engine.Etcd
		w.emit(event)
	}
}

// localEtcd is what one of the user's programs may do to the etcd of its host.
type localEtcd struct {
	w    *World
	host *host
	run  *run // nil unless the program is a service
}

// etcdFor returns nil unless the program is the user's.
func (w *World) etcdFor(h *host, program string, r *run) engine.LocalEtcd {
	if !slices.Contains(w.programs, program) {
		return nil
	}
	return localEtcd{w, h, r}
}

func (l localEtcd) etcd() *service { return l.w.serviceOf(l.host, engine.Etcd) }

func (l localEtcd) Running() bool { return l.w.liveRun(l.etcd()) != nil }

func (l localEtcd) Stop() error { return l.w.shutdown(l.etcd()) }

func (l localEtcd) Start(args []string) error {
	flags, err := parseFlags(args)
	if err != nil {
		return err
	}
	s := l.etcd()
	s.host.power.Lock()
	defer s.host.power.Unlock()
	w := l.w
	w.mu.Lock()
	refused := s.host.off || s.live()
	if !refused {
		s.overrides, s.managed, s.finished = flags, true, nil
		s.orders++
	}
	w.mu.Unlock()
	if refused {
		return w.wrongState(s, "stopped")
	}
	return w.spawn(s)
}

func (l localEtcd) Embedded(flags []string) {
	w, r := l.w, l.run
	if r == nil {
		return
	}
	cfg := settings{launch: launch{flags: flags, dir: r.settings.dir}}
	hasData := w.hasData(l.host, cfg)
	w.mu.Lock()
	defer w.mu.Unlock()
	if r.embeds { // the program has closed one server and starts another
		w.emit(reports.Event{Kind: reports.KindExit, Host: l.host.name, Program: engine.Etcd, Exit: &reports.Exit{Asked: true}})
	}
	r.settings, r.embeds, r.service.embedded, l.host.embedder = cfg, true, &cfg, r.service
	w.emit(reports.Event{Kind: reports.KindStart, Host: l.host.name, Program: engine.Etcd, Start: &reports.Start{
		Args: flags, Service: true, HasData: hasData,
	}})
}
