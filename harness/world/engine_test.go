package world

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

// puppets is an engine whose processes do only what a test tells them. It shows
// what the world makes of exits and log lines; scenarios cover real etcd.
type puppets struct {
	mu      sync.Mutex
	started []*puppet
	links   []engine.Link
	events  []reports.Event
}

func (*puppets) Kind() engine.Kind                  { return engine.Sim }
func (*puppets) Version() string                    { return "v3.7.4" }
func (*puppets) ResetConnections(_, _ string) error { return nil }
func (*puppets) Close() error                       { return nil }

func (e *puppets) AddHost(string, []netip.Addr) (engine.Host, error) {
	return &puppetHost{engine: e}, nil
}

func (*puppets) ListenDNS(netip.Addr) (net.PacketConn, net.Listener, error) { return nil, nil, nil }

func (e *puppets) SetLinks(links []engine.Link) error {
	e.links = links
	return nil
}

// last returns the newest process once the world has done all that it can.
func (e *puppets) last() *puppet { return e.all()[len(e.all())-1] }

func (e *puppets) all() []*puppet {
	synctest.Wait()
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.started)
}

type puppetHost struct {
	engine    *puppets
	processes []*puppet
}

func (h *puppetHost) Start(spec engine.Spec) (engine.Process, error) {
	p := &puppet{spec: spec, done: make(chan struct{})}
	h.processes = append(h.processes, p)
	h.engine.mu.Lock()
	defer h.engine.mu.Unlock()
	h.engine.started = append(h.engine.started, p)
	return p, nil
}

func (*puppetHost) Dial(context.Context, netip.AddrPort) (net.Conn, error) {
	return nil, errors.New("puppets have no network")
}

func (h *puppetHost) PowerOff(bool) error {
	for _, p := range h.processes {
		p.Signal(engine.Kill)
	}
	return nil
}

func (*puppetHost) PowerOn() error                { return nil }
func (*puppetHost) SetAddrs([]netip.Addr) error   { return nil }
func (*puppetHost) SetDisk(engine.Disk) error     { return nil }
func (*puppetHost) StepClock(time.Duration) error { return engine.ErrUnsupported }

type puppet struct {
	spec    engine.Spec
	deaf    atomic.Bool // ignores SIGTERM
	stopped atomic.Bool
	once    sync.Once
	exit    engine.Exit
	done    chan struct{}
}

func (p *puppet) Signal(sig engine.Signal) {
	switch {
	case sig == engine.Stop || sig == engine.Continue:
		p.stopped.Store(sig == engine.Stop)
	case sig == engine.Kill || !p.deaf.Load():
		p.end(engine.Exit{Code: -1, Signal: sig})
	}
}

func (p *puppet) end(exit engine.Exit) {
	p.once.Do(func() {
		p.exit = exit
		close(p.done)
	})
}

// dies logs lines, ends, and lets the world notice.
func (p *puppet) dies(exit engine.Exit, lines ...string) {
	p.logs(lines...)
	p.end(exit)
	synctest.Wait()
}

func (p *puppet) logs(lines ...string) {
	for _, line := range lines {
		p.spec.Output(engine.Stderr, []byte(line+"\n"))
	}
}

func (p *puppet) Done() <-chan struct{}     { return p.done }
func (p *puppet) Exit() engine.Exit         { return p.exit }
func (*puppet) Listeners() []netip.AddrPort { return nil }

// inWorld runs f on a virtual clock, in a world that has the one-member cluster n1.
func inWorld(t *testing.T, f func(t *testing.T, w *World, e *puppets)) {
	t.Helper()
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		e := &puppets{}
		w, err := New(Config{Engine: e, Dir: dir, Emit: func(event reports.Event) { e.events = append(e.events, event) }})
		ok(t, err)
		defer func() { ok(t, w.Close()) }()
		ok(t, w.Cluster(ClusterOptions{}, "n1"))
		f(t, w, e)
	})
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError demands an error of exactly one kind.
func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
	for _, k := range []error{ErrFailed, ErrBadScenario, ErrHarness} {
		if errors.Is(err, k) != errors.Is(kind, k) {
			t.Fatalf("error %q: is %q = %v, want only %q", err, k, errors.Is(err, k), kind)
		}
	}
}
