package supervise

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync/atomic"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/reports"
)

// A Run is one process of a service.
type Run struct {
	Service  *Service
	Host     *Host
	Probe    *probe.Probe
	HadData  bool // its data directory held a WAL when it began
	Restored bool // that WAL was fresh from "snapshot restore"
	Retried  bool // a restart policy or a program would start it again
	Adopted  bool // a program has started it as its child, and ends or restarts it
	// Version is the host's etcd as the run began.
	Version etcdconf.Version
	// Request tells which request to start the run answers. Automatic restarts share it.
	Request int

	sv     *Supervisor
	parent *Run          // the service's, if Adopted
	done   chan struct{} // closed once exit is set
	rules  systemd.Rules // those of its start

	entrypoint []string // that of its start

	memberID atomic.Uint64
	logFile  logFile

	// Guarded by Supervisor.mu.
	config       etcdconf.Config
	process      engine.Process // nil while the engine starts it
	log          runLog
	embeds       bool
	served       bool // its entrypoint has started an etcd
	paused       bool
	stopping     bool // by a shutdown or a loss of power
	killed       bool // by a crash, which a restart policy answers
	ready        bool // etcd has told systemd so
	timedOut     bool // systemd stops it, as it was not ready in time
	restarts     bool // the policy answers its end
	metDiskFault bool
	metFileLimit bool
	metDamage    bool
	asserted     bool // the scenario expected its exit
	bereft       bool // see End.LostChild
	exit         *reports.Exit

	container bool   // a keeper has started it
	condemned string // why the keeper has stopped it unasked
}

// Config returns what etcd runs with.
func (r *Run) Config() etcdconf.Config {
	r.sv.mu.Lock()
	defer r.sv.mu.Unlock()
	return r.config
}

// IsMember reports whether the process is etcd, or has embedded one.
func (r *Run) IsMember() bool {
	r.sv.mu.Lock()
	defer r.sv.mu.Unlock()
	return r.Service.Program == engine.Etcd || r.embeds
}

// IsPaused reports whether the scenario holds the process stopped.
func (r *Run) IsPaused() bool {
	r.sv.mu.Lock()
	defer r.sv.mu.Unlock()
	return r.paused
}

// IsLeaving reports whether the process was told to end.
func (r *Run) IsLeaving() bool {
	r.sv.mu.Lock()
	defer r.sv.mu.Unlock()
	return r.stopping || r.killed || r.timedOut
}

// An End is how a run ended.
type End struct {
	reports.Exit
	Asserted     bool // the scenario expected it
	MetDiskFault bool // the disk was full or failing at some time during the run
	// Forced says that it names a limit or a damage that the scenario had put in its way.
	Forced bool
	// Requeued says that systemd stopped it while it waited for its cluster, and starts it again.
	Requeued bool
	// LostChild says that the member which it had started was ended by the scenario, or met a broken disk.
	LostChild bool
	Log       []string // all that the process printed
}

// End returns how the run ended, or nil if it has not, or if it never had a process.
func (r *Run) End() *End {
	r.sv.mu.Lock()
	defer r.sv.mu.Unlock()
	if r.exit == nil || r.process == nil {
		return nil
	}
	requeued := r.timedOut && r.restarts && r.rules.Readiness == systemd.ReadyOnNotice && r.Service.count.refusal == ""
	return &End{
		Requeued: requeued, LostChild: r.bereft, Exit: *r.exit, Asserted: r.asserted,
		MetDiskFault: r.metDiskFault, Forced: r.wasForced(), Log: r.log.lines,
	}
}

// wasForced is for a run that has ended. It needs Supervisor.mu held.
func (r *Run) wasForced() bool {
	if !r.metFileLimit && !r.metDamage {
		return r.exit.OutOfMemory
	}
	words := r.exit.Panic + "\n" + etcdlog.LastWords(r.log.lines)
	return r.exit.OutOfMemory || r.metFileLimit && etcdlog.BlamesFileLimit(words) || r.metDamage && etcdlog.BlamesDamage(words)
}

// Ending completes "etcd on n1 ...", for a run that has ended.
func (r *Run) Ending() string {
	r.sv.mu.Lock()
	defer r.sv.mu.Unlock()
	return r.ending()
}

// IsLive reports whether the run has not ended.
func (r *Run) IsLive() bool { return !IsClosed(r.done) }

// ending needs Supervisor.mu held.
func (r *Run) ending() string {
	switch exit := r.exit; {
	case exit.Panic != "":
		return "exited with code 2: " + exit.Panic
	case r.timedOut:
		return r.timeoutText()
	case r.condemned != "":
		return "was stopped by the kubelet, as " + r.condemned
	case exit.Asked && r.stopping:
		return "was stopped by the scenario"
	case exit.Asked:
		return "was killed by the scenario"
	case exit.OutOfMemory:
		return "was killed, as it held more memory than its limit"
	case exit.Signal != "":
		return "was " + exit.Signal
	}
	return strings.TrimSuffix(fmt.Sprintf("exited with code %d: %s", r.exit.Code, r.lastWords()), ": ")
}

// lastWords returns what best explains why a finished run ended by itself, or "".
// It needs Supervisor.mu held.
func (r *Run) lastWords() string {
	if r.exit.Panic != "" || r.exit.Asked || r.exit.Signal != "" {
		return r.exit.Panic
	}
	return etcdlog.LastWords(r.log.lines)
}

// emit reports an event of r, and again as etcd's if r embeds it. It needs Supervisor.mu held.
func (r *Run) emit(event reports.Event) {
	event.Host, event.Program = r.Host.Name, r.Service.Program
	r.sv.Emit(event)
	if r.embeds {
		event.Program = engine.Etcd
		r.sv.Emit(event)
	}
}

// A probeTarget is a run as its probe sees it.
type probeTarget struct{ *Run }

func (t probeTarget) HostAddrs() []netip.Addr { return t.Host.Addrs() }

func (t probeTarget) Dial(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
	return t.Host.Machine.Dial(ctx, addr)
}

func (t probeTarget) ReadFile(name string) ([]byte, error) {
	return t.sv.Files.ReadFile(t.Host.File(t.Config().Dir, name))
}

func (t probeTarget) Listeners() []netip.AddrPort {
	t.sv.mu.Lock()
	process := t.process
	t.sv.mu.Unlock()
	if process == nil {
		return nil
	}
	return process.Listeners()
}
