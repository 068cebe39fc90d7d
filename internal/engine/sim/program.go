package sim

import (
	"cmp"
	"fmt"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

// A Program is something that a host can run.
type Program struct {
	// Main finds its arguments in os.Args. The process exits with 0 when it returns.
	Main func()
	// Variables names the groups of package variables that the process needs to
	// itself, beyond those that every process has.
	Variables []vargroup.Group

	build engine.Build // in place of Main, for an OS process of its own
}

// OnNeed sets what ends the world when the run needs another. It runs as the harness, and must not return.
func (e *Engine) OnNeed(end func(engine.Need)) { e.onNeed = end }

func (e *Engine) need(need engine.Need) { e.outside(func() { e.onNeed(need) }) }

// build returns that of a [engine.Spec.Version].
func (e *Engine) build(version string) engine.Build {
	version = cmp.Or(version, engine.DefaultVersion)
	build, ok := e.cfg.Lockstep.Builds[version]
	if !ok {
		e.need(engine.Need{Build: version})
	}
	return build
}

// isLinked reports whether a [engine.Spec.Version] is the etcd inside the world.
func (e *Engine) isLinked(version string) bool {
	return version == "" || version == engine.DefaultVersion || e.build(version).Own
}

// IsOwn reports whether a scenario's word for a version stands for the linked etcd.
func (e *Engine) IsOwn(version string) bool { return e.isLinked(version) }

// Release returns what a scenario's word for a version stands for.
func (e *Engine) Release(version string) string {
	if e.isLinked(version) {
		return e.cfg.Version
	}
	return e.build(version).Release
}

func (e *Engine) hasProgram(name string) bool {
	_, linked := e.cfg.Programs(name)
	return linked || e.cfg.Lockstep.Programs[name] != ""
}

// program says how to run spec. What can stay inside the world does, as that is faster.
func (e *Engine) program(spec engine.Spec) (Program, error) {
	// A proxy keeps its flags and much of its state in package variables.
	apart := spec.Apart || spec.Program == engine.Etcd && (e.cfg.Lockstep.Members || engine.IsProxy(spec.Args))
	switch path := e.cfg.Lockstep.Programs[spec.Program]; {
	case spec.Main != nil:
		return Program{Main: spec.Main}, nil
	case path != "":
		return Program{build: engine.Build{Path: path}}, nil
	case engine.OfEtcd(spec.Program) && (apart || !e.isLinked(spec.Version)):
		if e.isLinked(spec.Version) {
			spec.Version = ""
		}
		return Program{build: e.build(spec.Version)}, nil
	}
	program, ok := e.cfg.Programs(spec.Program)
	if !ok {
		return program, fmt.Errorf("no program %q", spec.Program)
	}
	return program, nil
}
