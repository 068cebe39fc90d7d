// Package enginetest is an engine for tests, whose processes are puppets: they do only
// what the test tells them. It shows what the code above an engine makes of exits and log
// lines, where scenarios show real etcd. It must run inside [synctest.Test].
package enginetest

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing/synctest"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// An Engine remembers what it was asked. The zero value is ready.
type Engine struct {
	mu      sync.Mutex
	started []*Process
	Links   []engine.Link // the last that were set
}

// Kind is that of the simulator.
func (*Engine) Kind() engine.Kind { return engine.Sim }

// Version is a release of 3.7.
func (*Engine) Version() string { return "v3.7.4" }

// ResetConnections does nothing.
func (*Engine) ResetConnections(_, _ string) error { return nil }

// Close does nothing.
func (*Engine) Close() error { return nil }

// AddHost makes a host without a network.
func (e *Engine) AddHost(string, []netip.Addr) (engine.Host, error) {
	return &host{engine: e}, nil
}

// ListenDNS opens nothing.
func (*Engine) ListenDNS(netip.Addr) (net.PacketConn, net.Listener, error) { return nil, nil, nil }

// SetLinks remembers the links.
func (e *Engine) SetLinks(links []engine.Link) error {
	e.Links = links
	return nil
}

// Last returns the newest process once the world has done all that it can.
func (e *Engine) Last() *Process { return e.All()[len(e.All())-1] }

// All returns every process so far, once the world has done all that it can.
func (e *Engine) All() []*Process {
	synctest.Wait()
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.started)
}

type host struct {
	engine    *Engine
	processes []*Process
}

func (h *host) Start(spec engine.Spec) (engine.Process, error) {
	p := &Process{Spec: spec, done: make(chan struct{})}
	h.processes = append(h.processes, p)
	h.engine.mu.Lock()
	defer h.engine.mu.Unlock()
	h.engine.started = append(h.engine.started, p)
	return p, nil
}

func (*host) Dial(context.Context, netip.AddrPort) (net.Conn, error) {
	return nil, errors.New("puppet hosts have no network")
}

func (*host) SetLimits(engine.Limits) error { return nil }

func (*host) Listen(netip.AddrPort) (engine.Listener, error) { return nil, engine.ErrUnsupported }

func (*host) Connect(context.Context, netip.AddrPort) (engine.Conn, error) {
	return nil, engine.ErrUnsupported
}

func (h *host) PowerOff(engine.Loss) error {
	for _, p := range h.processes {
		p.Signal(engine.Kill)
	}
	return nil
}

func (*host) Settle(string)                 {}
func (*host) PowerOn() error                { return nil }
func (*host) SetAddrs([]netip.Addr) error   { return nil }
func (*host) SetDisk(engine.Disk) error     { return nil }
func (*host) StepClock(time.Duration) error { return engine.ErrUnsupported }

// A Process is a puppet.
type Process struct {
	Spec    engine.Spec
	Deaf    atomic.Bool // ignores SIGTERM
	Stopped atomic.Bool
	once    sync.Once
	exit    engine.Exit
	done    chan struct{}
}

// Signal ends, stops or continues the process at once.
func (p *Process) Signal(sig engine.Signal) {
	switch {
	case sig == engine.Stop || sig == engine.Continue:
		p.Stopped.Store(sig == engine.Stop)
	case sig == engine.Kill || !p.Deaf.Load():
		p.end(engine.Exit{Code: -1, Signal: sig})
	}
}

func (p *Process) end(exit engine.Exit) {
	p.once.Do(func() {
		p.exit = exit
		close(p.done)
	})
}

// Dies logs lines, ends, and lets the world notice.
func (p *Process) Dies(exit engine.Exit, lines ...string) {
	p.Logs(lines...)
	p.end(exit)
	synctest.Wait()
}

// Logs prints lines.
func (p *Process) Logs(lines ...string) {
	for _, line := range lines {
		p.Spec.Output(engine.Stderr, []byte(line+"\n"))
	}
}

// Done is closed once the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Exit is how it ended.
func (p *Process) Exit() engine.Exit { return p.exit }

// Listeners returns none.
func (*Process) Listeners() []netip.AddrPort { return nil }
