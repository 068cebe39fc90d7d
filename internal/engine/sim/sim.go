// Package sim is the simulated engine: hosts and processes inside one OS process,
// on a virtual clock. It runs only in a world, where one thread runs one
// goroutine at a time and never preempts this package, so it takes no locks. It knows nothing
// of etcd: programs are functions that it is given, or binaries that run in lockstep with it.
//
// Code runs either in a guest process, whose use of packages os, net and syscall
// the overlay turns into methods of guest, or in the harness, whose calls reach
// the real machine.
package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"runtime/debug"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
	"github.com/etcdsim/etcdsim/internal/engine/sim/simnet"
	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

// maxStack is far more than etcd needs, and far less than Go's gigabyte.
const maxStack = 32 << 20

// Config describes a simulation. Its work directory is the current directory.
type Config struct {
	Seed     uint64
	Version  string // of the etcd that is linked in
	Programs func(name string) (Program, bool)
	Lockstep engine.Lockstep
}

// Engine is the simulated engine. There can be one in an OS process.
type Engine struct {
	cfg        Config
	harness    *sched.Process
	net        *simnet.Network
	hosts      map[string]*host
	order      []*host
	epoch      time.Time
	dateOffset int64 // nanoseconds that the scenario has added to every wall clock
	trace      *xxhash.Digest
	packets    uint64
	collector  collector
	endWorld   func(error)
	onNeed     func(engine.Need)
	points     pointSet
	ofGuests   counters // that have ended
}

// Boot starts the simulation. The calling goroutine becomes the harness.
func Boot(cfg Config) (*Engine, error) {
	if !sched.InWorld {
		return nil, errors.New("this program was not built as a world")
	}
	if err := obeyFileModes(); err != nil {
		return nil, fmt.Errorf("giving up root's power over file modes: %w", err)
	}
	debug.SetMaxStack(maxStack)
	e := &Engine{cfg: cfg, hosts: map[string]*host{}, epoch: time.Now(), trace: xxhash.New()}
	e.endWorld = func(err error) { panic(err) }
	e.onNeed = func(need engine.Need) { panic(fmt.Sprintf("the run needs %+v", need)) }
	sched.WaitIdle()
	sched.Boot(e.seed("scheduler"), crash, overflow)
	e.harness = sched.New(e.seed("harness"), vargroup.Logger)
	sched.Enter(e.harness)
	e.net = simnet.New(simnet.Config{Rand: e.stream("network"), AfterFunc: e.afterFunc, Tap: e.tracePacket})
	e.points.load()
	sched.Watch(e.atPoint, e.mayPreempt)
	go e.collector.run()
	return e, nil
}

// seed derives a seed for one part of the world, so that the parts' random
// streams do not shift when another part draws more or less.
func (e *Engine) seed(part string) uint64 {
	digest := xxhash.NewWithSeed(e.cfg.Seed)
	_, _ = digest.WriteString(part) // never fails
	return digest.Sum64()
}

func (e *Engine) stream(part string) *rand.Rand { return rand.New(rand.NewPCG(e.seed(part), 0)) }

// outside runs f as the harness, on the calling goroutine. Goroutines and timers
// that f starts outlive the caller's process.
func (e *Engine) outside(f func()) { //nolint:unparam // Enter returns only in a world
	defer sched.Enter(sched.Enter(e.harness))
	f()
}

func (e *Engine) afterFunc(d time.Duration, f func()) (timer *time.Timer) {
	e.outside(func() { timer = time.AfterFunc(d, f) })
	return timer
}

// Trace returns a hash of every log byte and packet so far, with its time and place.
func (e *Engine) Trace() (hash string, packets uint64) {
	return fmt.Sprintf("%016x", e.trace.Sum64()), e.packets
}

func (e *Engine) record(place uint64, data []byte) {
	var head [16]byte
	binary.LittleEndian.PutUint64(head[:], uint64(time.Since(e.epoch)))
	binary.LittleEndian.PutUint64(head[8:], place)
	_, _ = e.trace.Write(head[:]) // never fails
	_, _ = e.trace.Write(data)
	e.collector.moved(len(data))
}

func (e *Engine) tracePacket(from, to netip.AddrPort, data []byte) {
	end := func(a netip.AddrPort) uint64 {
		ip := a.Addr().As16()
		return uint64(binary.BigEndian.Uint16(ip[14:]))<<16 | uint64(a.Port())
	}
	e.packets++
	e.record(end(from)<<32|end(to), data)
}

// Kind returns engine.Sim.
func (*Engine) Kind() engine.Kind { return engine.Sim }

// Version returns the release of the etcd that is linked in.
func (e *Engine) Version() string { return e.cfg.Version }

// ListenDNS opens port 53 on a host that has no name, so that no link matches it.
func (e *Engine) ListenDNS(addr netip.Addr) (net.PacketConn, net.Listener, error) {
	h, err := e.net.AddHost("", []netip.Addr{addr})
	if err != nil {
		return nil, nil, err
	}
	owner, local := h.NewOwner(func() {}), netip.AddrPortFrom(addr, 53)
	packets, err := owner.OpenUDP(local, netip.AddrPort{}, false)
	if err != nil {
		return nil, nil, err
	}
	listener, err := owner.ListenTCP(local, false)
	return packets, listener, err
}

// SetLinks replaces every network fault.
func (e *Engine) SetLinks(links []engine.Link) error {
	e.net.SetLinks(links)
	return nil
}

// ResetConnections resets the open connections between two hosts.
func (e *Engine) ResetConnections(a, b string) error {
	if e.hosts[a] == nil || e.hosts[b] == nil {
		return fmt.Errorf("no hosts %q and %q", a, b)
	}
	e.hosts[a].net.Reset(e.hosts[b].net)
	return nil
}

// Close kills every process.
func (e *Engine) Close() error {
	var all []*process
	for _, h := range e.order {
		all = append(all, h.processes...)
	}
	killAll(all)
	return nil
}
