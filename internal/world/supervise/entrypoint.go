package supervise

import (
	"cmp"
	"net/netip"
	"path"
	"slices"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// SetEntrypoint makes a command line what a host's etcd service runs from its next start on, with
// the service's flags after it. The etcd that comes of it is the member. Without words, it is etcd again.
func (sv *Supervisor) SetEntrypoint(name string, words ...string) error {
	if len(words) > 0 && !sv.Engine.Kind().Can(engine.Programs) {
		return outcome.FromEngine("an entrypoint", engine.ErrUnsupported)
	}
	return sv.change([]string{name}, sv.namedService, func(s *Service) { s.entrypoint = slices.Clone(words) })
}

// throughShell returns the program and arguments that run words as a shell would, with
// PATH and "#!". What the host lacks is then an error of the scenario.
func throughShell(words []string) (program string, args []string) {
	if name := path.Base(words[0]); name == engine.Sh || name == engine.Bash {
		return name, slices.Clone(words[1:])
	}
	return engine.Sh, append([]string{"-c", `exec "$0" "$@"`}, words...)
}

// startServer starts an etcd that comes of the run's entrypoint. It needs the host's power lock.
func (r *Run) startServer(c engine.Child, spec engine.Spec, cfg etcdconf.Config, isOwn bool) error {
	sv, h := r.sv, r.Host
	if r.container {
		spec, cfg = r.Service.overlay(spec)
	}
	hasData := h.hasData(cfg)
	r.readLogFile(true)
	sv.mu.Lock()
	r.config, r.HadData, r.Service.embedded, r.served = cfg, hasData, &cfg, true
	sv.mu.Unlock()
	r.announce()
	sv.Emit(reports.Event{Kind: reports.KindStart, Host: h.Name, Program: engine.Etcd, Start: &reports.Start{
		Args: cfg.Flags, Env: cfg.Env, Service: true, HasData: hasData, WALDir: h.walDir(cfg), Version: r.shownVersion(),
	}})
	process, err := c.Start(r.follow(spec, cfg))
	if err == nil && !isOwn {
		sv.mu.Lock()
		r.process = withServer{r.process, process}
		sv.mu.Unlock()
	}
	return err
}

// AwaitsEtcd reports whether the run is an entrypoint that has started no etcd yet. Its configuration is then only the service's.
func (r *Run) AwaitsEtcd() bool {
	r.sv.mu.Lock()
	defer r.sv.mu.Unlock()
	return r.entrypoint != nil && !r.served && r.Service.Program == engine.Etcd
}

// hasServer reports whether an etcd of the run's entrypoint is still there.
func (r *Run) hasServer() bool {
	r.sv.mu.Lock()
	defer r.sv.mu.Unlock()
	both, ok := r.process.(withServer)
	return ok && !IsClosed(both.server.Done())
}

// A withServer is the process of an entrypoint, with an etcd that it has started and not turned into.
type withServer struct {
	engine.Process
	server engine.Process
}

// Signal leaves it to the entrypoint to pass a request to end on.
func (w withServer) Signal(sig engine.Signal) {
	if sig == engine.Stop || sig == engine.Continue {
		w.server.Signal(sig)
	}
	w.Process.Signal(sig)
}

func (w withServer) Listeners() []netip.AddrPort { return w.server.Listeners() }

// Exit has the server's panic, whatever the entrypoint has made of it.
func (w withServer) Exit() engine.Exit {
	exit := w.Process.Exit()
	exit.Panic = cmp.Or(exit.Panic, w.server.Exit().Panic)
	return exit
}

// runs reports whether p is the run's process or its server. It needs Supervisor.mu held.
func (r *Run) runs(p engine.Process) bool {
	both, _ := r.process.(withServer)
	return r.process == p || both.server == p || both.Process == p
}
