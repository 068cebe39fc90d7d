package supervise

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
)

// A hostInit is what a shell's systemctl and ssh talk to.
type hostInit struct {
	*Host
	prepare func(*Host, engine.Spec) engine.Spec // as in lineage
}

func (h hostInit) Unit(name string) (engine.Unit, error) {
	name = strings.TrimSuffix(name, ".service")
	etcd := h.service(engine.Etcd)
	known := etcd.unitFile().name
	if known != "" && strings.TrimSuffix(path.Base(known), ".service") == name {
		return unit{etcd}, nil
	}
	if known == "" && strings.Contains(name, engine.Etcd) && etcd.hasUnitFile(name+".service") {
		_, err := etcd.LoadUnit(name + ".service") // the script has installed it
		return unit{etcd}, err
	}
	s, err := h.sv.namedService(h.Name + "/" + name)
	if err != nil {
		return nil, fmt.Errorf("the scenario gives %s no service %q; it has etcd, and those of --program", h.Name, name)
	}
	return unit{s}, nil
}

func (h hostInit) Reload() (err error) {
	etcd := h.service(engine.Etcd)
	if name := etcd.unitFile().name; name != "" {
		_, err = etcd.LoadUnit(name)
	}
	return err
}

func (h hostInit) AddrOf(name string) (netip.Addr, bool) {
	other, err := h.sv.Host(name)
	if err != nil {
		return netip.Addr{}, false
	}
	return other.Addrs()[0], true
}

// OfferLogin starts sshd only when it is wanted, so that other runs have no such process.
func (h hostInit) OfferLogin(addr netip.Addr) {
	other, err := h.sv.Host(h.sv.HostAt(addr))
	if addr.IsLoopback() {
		other = h.Host
	} else if err != nil {
		return
	}
	if login := other.login(lineage{shell: true, prepare: h.prepare}); login.process != nil {
		select {
		case <-login.listens:
		case <-login.process.Done():
		}
	}
}

type sshd struct {
	process engine.Process
	listens chan struct{}
}

// login returns the host's sshd, which has no process while the host is off.
func (h *Host) login(from lineage) sshd {
	h.power.Lock()
	defer h.power.Unlock()
	if h.sshd.process == nil || IsClosed(h.sshd.process.Done()) {
		listens := make(chan struct{})
		announce := sync.OnceFunc(func() { close(listens) })
		spec := engine.Spec{Program: engine.Sshd, Output: func(engine.Stream, []byte) { announce() }}
		h.sshd = sshd{listens: listens}
		if process, err := h.Machine.Start(h.equip(spec, from)); err == nil {
			h.sshd.process = process
		}
	}
	return h.sshd
}

// A unit is a service as systemctl sees it.
type unit struct{ *Service }

func (u unit) Start() error {
	if err := u.rereadEnvironment(); err != nil {
		return err
	}
	return u.sv.Start(u.fullName())
}

func (u unit) fullName() string { return u.Host.Name + "/" + u.Program }

func (u unit) Await() error {
	r := u.Latest()
	for u.State() == engine.Activating && u.Live() == r {
		if err := u.sv.Sleep(10 * time.Millisecond); err != nil {
			return err
		}
	}
	u.sv.mu.Lock()
	defer u.sv.mu.Unlock()
	if r == nil || r.rules.Readiness == systemd.ReadyAtOnce || r.ready {
		return nil
	}
	return fmt.Errorf("Job for %s.service failed.", u.Program) //nolint:staticcheck,revive // systemd's words
}

func (u unit) Stop() error { return u.shutdown() }

func (u unit) Signal(sig engine.Signal) error {
	switch sig {
	case engine.Kill:
		return u.sv.Crash(u.fullName())
	case engine.Stop:
		return u.sv.Pause(u.fullName())
	case engine.Continue:
		return u.sv.Resume(u.fullName())
	default:
		return u.sv.eachRun([]string{u.fullName()}, func(r *Run) {
			u.sv.mu.Lock()
			r.killed = true
			u.sv.mu.Unlock()
			r.Probe.HangUp()
			r.process.Signal(sig)
		})
	}
}

func (u unit) ResetFailed() {
	u.sv.mu.Lock()
	defer u.sv.mu.Unlock()
	u.count = startCount{}
}

func (u unit) State() engine.UnitState {
	comesBack := u.IsActive()
	u.sv.mu.Lock()
	defer u.sv.mu.Unlock()
	switch r := u.latest; {
	case r == nil:
		return engine.Inactive
	case u.live() && (r.stopping || r.timedOut):
		return engine.Deactivating
	case u.live() && (r.ready || r.rules.Readiness == systemd.ReadyAtOnce):
		return engine.Active
	case comesBack && u.count.refusal == "":
		return engine.Activating
	case r.stopping || r.exit != nil && r.exit.Code == 0:
		return engine.Inactive
	}
	return engine.Failed
}

func (u unit) Log() []string {
	u.sv.mu.Lock()
	defer u.sv.mu.Unlock()
	return slices.Clone(cmp.Or(u.latest, &Run{}).log.lines)
}
