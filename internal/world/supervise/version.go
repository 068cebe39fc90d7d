package supervise

import (
	"cmp"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

// SetVersion chooses the hosts' next etcd, etcdctl and etcdutl: a release, a path that the user
// has offered, or [engine.DefaultVersion].
func (sv *Supervisor) SetVersion(version string, names ...string) error {
	if version == engine.DefaultVersion {
		version = ""
	}
	release := version
	if builder, ok := sv.Engine.(engine.Builder); ok {
		release = builder.Release(version)
	}
	return sv.change(names, sv.namedService, func(s *Service) { s.Host.version, s.Host.release = version, release })
}

// Version returns the etcd that the host's next processes run.
func (h *Host) Version() etcdconf.Version {
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	return etcdconf.Version(cmp.Or(h.release, h.sv.Engine.Version()))
}

// chosenVersion returns the host's [engine.Spec.Version].
func (h *Host) chosenVersion() string {
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	return h.version
}
