package runner

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/etcdsim/etcdsim/internal/build/etcdbin"
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/build/worldbuild"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/run/wire"
	"github.com/etcdsim/etcdsim/reports"
)

// supply adds to a request the binaries that its scenario is known to need. If it
// cannot, it notes the line in where.
func (r *Runner) supply(ctx context.Context, req *wire.Request, s *Scenario, where *reports.Outcome) (err error) {
	find := func(version string) error { return r.meet(ctx, &req.Lockstep, engine.Need{Build: version}) }
	if r.cfg.Engine == engine.Real {
		req.Binaries = map[string]engine.Binaries{"": r.binaries, engine.DefaultVersion: r.binaries, r.cfg.Etcd: r.binaries}
		find = func(version string) (err error) {
			if _, known := req.Binaries[version]; !known {
				req.Binaries[version], err = etcdbin.ResolveOffered(ctx, version, r.cfg.Progress)
			}
			return err
		}
	} else if req.Lockstep, err = r.lockstep(ctx); err != nil {
		return err
	}
	for _, line := range s.Script.Lines {
		if !line.Applies(r.cfg.Engine, r.version) {
			continue
		}
		for _, version := range line.Versions {
			if err := find(version); err != nil {
				where.Line, where.Command = line.Number, line.Raw
				return err
			}
		}
	}
	return nil
}

// lockstep offers every build that earlier runs have needed, as one that is not used changes nothing.
func (r *Runner) lockstep(ctx context.Context) (l engine.Lockstep, err error) {
	l = engine.Lockstep{Members: r.cfg.Lockstep, Cover: r.cfg.CoverProfile != ""}
	if l.Programs, err = r.programBinaries(ctx); err != nil {
		return l, err
	}
	r.mu.Lock()
	maps.DeleteFunc(r.builds, func(_ string, b engine.Build) bool { return b.Path != "" && !exists(b.Path) })
	l.Builds = maps.Clone(r.builds)
	r.mu.Unlock()
	if r.cfg.TestDir == "" || l.Members {
		err = r.meet(ctx, &l, engine.Need{Build: engine.DefaultVersion})
	}
	return l, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// meet adds to l what a run needs.
func (r *Runner) meet(ctx context.Context, l *engine.Lockstep, need engine.Need) (err error) {
	l.Members = l.Members || need.Members
	if _, known := l.Builds[need.Build]; known || need.Build == "" {
		return nil
	}
	source, err := r.sourceOf(need.Build)
	if err != nil {
		return err
	}
	build := engine.Build{Release: source.Version, Own: source == r.spec.Etcd}
	if !build.Own || need.Build == engine.DefaultVersion {
		// A test's world would run the test's own packages in each member, so this one is plain.
		spec := worldbuild.Spec{Engine: engine.Sim, Etcd: source, Options: worldbuild.Options{Debug: r.cfg.Debug}}
		if build.Path, err = worldbuild.Get(ctx, spec, r.cfg.Progress); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	l.Builds[need.Build], r.builds[need.Build] = build, build
	return nil
}

// sourceOf reads a version that may come from a stranger.
func (r *Runner) sourceOf(version string) (etcdmod.Source, error) {
	_, isRelease := etcdmod.ParseRelease(version)
	switch path, _ := filepath.Abs(version); {
	case version == engine.DefaultVersion || r.spec.Etcd.Checkout != "" && path == r.spec.Etcd.Checkout:
		return r.spec.Etcd, nil
	case isRelease || etcdbin.IsOffered(version):
		return etcdmod.Parse(version)
	}
	return etcdmod.Source{}, &etcdmod.UnavailableError{Message: fmt.Sprintf(
		"%q is not a release such as v3.6.3, nor a checkout that you offered; if you trust it, name it with --etcd, "+
			"or list its directory in %s; a binary needs --engine real", version, etcdbin.PathVariable)}
}

// programBinaries builds each once, and again if the cache has dropped it meanwhile.
func (r *Runner) programBinaries(ctx context.Context) (map[string]string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(r.cfg.Programs)) {
		if exists(r.programs[name]) {
			continue
		}
		options := worldbuild.Options{Debug: r.cfg.Debug, Cover: r.cfg.CoverProfile != ""}
		path, err := worldbuild.GetProgram(ctx, worldbuild.Program{Name: name, Dir: r.cfg.Programs[name], Options: options}, r.cfg.Progress)
		if err != nil {
			return nil, err
		}
		r.programs[name] = path
	}
	return maps.Clone(r.programs), nil
}
