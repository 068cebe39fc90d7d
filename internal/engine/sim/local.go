package sim

import (
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
)

// WithLocalEtcd calls f, as the harness, with the calling process's Spec.Etcd. It
// reports false if there is none. If the process dies meanwhile, f still finishes.
func WithLocalEtcd(f func(engine.LocalEtcd)) bool {
	if !sched.InWorld || sched.Current() == nil {
		return false
	}
	g, ok := sched.Current().Guest.(guest)
	if !ok || g.p.spec.Etcd == nil {
		return false
	}
	g.p.act()
	etcd, done := g.p.spec.Etcd, make(chan struct{})
	g.p.host.engine.outside(func() {
		go func() {
			defer close(done)
			f(etcd)
		}()
	})
	<-done
	return true
}

// NotifyReady calls, as the harness, the calling process's Spec.Ready, if it has one.
func NotifyReady() {
	g, ok := sched.Current().Guest.(guest)
	if ok && g.p.spec.Ready != nil {
		g.p.act()
		g.p.host.engine.outside(g.p.spec.Ready)
	}
}
