package supervise

import (
	"cmp"
	"slices"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

// A Release is an etcd that a host can run.
type Release struct {
	Name    string // as "version" takes it; [engine.DefaultVersion] for the run's own, however that was named
	Version etcdconf.Version
}

// Release returns what a scenario's word for a version stands for.
func (sv *Supervisor) Release(name string) Release {
	builder, knows := sv.Engine.(engine.Builder)
	switch {
	case name == "" || name == engine.DefaultVersion || knows && builder.IsOwn(name):
		return Release{engine.DefaultVersion, etcdconf.Version(sv.Engine.Version())}
	case knows:
		return Release{name, etcdconf.Version(builder.Release(name))}
	}
	return Release{name, etcdconf.Version(name)}
}

// SetVersion chooses the hosts' next etcd, etcdctl and etcdutl: a release, a path that the user
// has offered, or [engine.DefaultVersion].
func (sv *Supervisor) SetVersion(version string, names ...string) error {
	if version == engine.DefaultVersion {
		version = ""
	}
	release := sv.Release(version)
	return sv.change(names, sv.namedService, func(s *Service) {
		s.Host.version, s.Host.release = version, release
		if !slices.Contains(sv.releases, release) {
			sv.releases = append(sv.releases, release)
		}
	})
}

// NamedReleases returns all that hosts were set to so far.
func (sv *Supervisor) NamedReleases() []Release {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	return slices.Clone(sv.releases)
}

// Release returns the etcd that the host's next processes run.
func (h *Host) Release() Release {
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	return cmp.Or(h.release, h.sv.Release(engine.DefaultVersion))
}

// Version returns that of the host's release.
func (h *Host) Version() etcdconf.Version { return h.Release().Version }

// chosenVersion returns the host's [engine.Spec.Version].
func (h *Host) chosenVersion() string {
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	return h.version
}
