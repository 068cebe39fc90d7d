package sim

import (
	"errors"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
)

// current returns the calling goroutine's process, or nil in the harness.
func current() *process {
	if !sched.InWorld || sched.Current() == nil {
		return nil
	}
	g, _ := sched.Current().Guest.(guest)
	return g.p
}

// asHarness waits for f, which may block. If the process dies meanwhile, f still finishes.
func (p *process) asHarness(f func()) {
	p.act()
	done := make(chan struct{})
	p.host.engine.outside(func() {
		go func() {
			defer close(done)
			f()
		}()
	})
	<-done
}

// WithLocalEtcd calls f, as the harness, with the calling process's Spec.Etcd. It
// reports false if there is none. If the process dies meanwhile, f still finishes.
func WithLocalEtcd(f func(engine.LocalEtcd)) bool {
	p := current()
	if p == nil || p.spec.Etcd == nil {
		return false
	}
	etcd := p.spec.Etcd
	p.asHarness(func() { f(etcd) })
	return true
}

// Embedding says that the calling process is starting etcd inside itself, configured as by these flags.
func Embedding(flags []string) {
	if p := current(); p != nil {
		p.embeds = true
	}
	WithLocalEtcd(func(etcd engine.LocalEtcd) { etcd.Embedded(flags) })
}

// NotifyReady calls, as the harness, the calling process's Spec.Ready, if it has one.
func NotifyReady() {
	if p := current(); p != nil && p.spec.Ready != nil {
		p.act()
		p.host.engine.outside(p.spec.Ready)
	}
}

// ReadingSharedState says that the calling process is about to report etcd's package variables,
// which inside the world are those of all members together. For etcd it does not return: the run
// begins again, with each member in an OS process of its own.
func ReadingSharedState() error {
	switch p := current(); {
	case p == nil:
	case p.spec.Program == engine.Etcd:
		p.host.engine.need(engine.Need{Members: true})
	case p.embeds:
		return errors.New("etcdsim: a program that is a function shares etcd's metrics with every other member; " +
			"make it a main package, and name its directory with --program or Params.Programs")
	}
	return nil
}
