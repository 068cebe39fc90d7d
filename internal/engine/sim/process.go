package sim

import (
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path"
	"slices"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
	"github.com/etcdsim/etcdsim/internal/engine/sim/simdisk"
	"github.com/etcdsim/etcdsim/internal/engine/sim/simnet"
	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

// execTime is the mean time from Start to a program's first instruction.
const execTime = 10 * time.Millisecond

// A process stops in two steps. It is muted at once: whatever another could see
// of it now blocks. Its goroutines run on until the world is idle, so that they
// leave the locks that they share with other processes, and only then is it
// frozen or destroyed.
type process struct {
	host    *host
	spec    engine.Spec
	sched   *sched.Process
	pid     int
	dir     string
	env     []string
	sockets *simnet.Owner
	files   []*simdisk.File
	mapped  map[uintptr]uintptr
	output  output

	handlers []handler
	pending  []syscall.Signal // sent while it was muted
	muted    chan struct{}    // closed by Continue
	ending   bool
	exit     engine.Exit
	done     chan struct{}
}

func (h *host) Start(spec engine.Spec) (engine.Process, error) {
	e := h.engine
	program, ok := e.cfg.Programs(spec.Program)
	if spec.Main != nil {
		program, ok = Program{Main: spec.Main}, true
	}
	switch {
	case !ok:
		return nil, fmt.Errorf("no program %q", spec.Program)
	case spec.Version != "":
		return nil, fmt.Errorf("a second version of etcd: %w", engine.ErrUnsupported)
	case h.off:
		return nil, fmt.Errorf("%s is powered off", h.name)
	}
	h.starts[spec.Program]++
	h.lastPID++
	p := &process{
		host: h, spec: spec, pid: h.lastPID, dir: path.Join("/", spec.Dir), env: slices.Clone(spec.Env),
		mapped: map[uintptr]uintptr{}, done: make(chan struct{}),
	}
	p.sockets = h.net.NewOwner(p.act)
	seed := e.seed(fmt.Sprint(h.name, " ", spec.Program, " ", h.starts[spec.Program]))
	p.sched = sched.New(seed, append([]vargroup.Group{vargroup.Process, vargroup.Logger}, program.Variables...)...)
	p.sched.Guest, p.sched.ClockOffset = sched.Guest(guest{p}), &h.clockOffset
	h.processes = append(h.processes, p)
	e.collector.started(spec.Program == engine.Etcd)
	delay := h.around(execTime)
	go func() {
		sched.Enter(p.sched)
		time.Sleep(delay)
		p.run(program)
	}()
	return p, nil
}

func (p *process) run(program Program) { //nolint:unparam // LearnNetwork returns only in a world
	// These variables are the process's own, but still point at shared values.
	os.Args = append([]string{p.spec.Program}, p.spec.Args...)
	flag.CommandLine = flag.NewFlagSet(p.spec.Program, flag.ExitOnError)
	net.DefaultResolver = &net.Resolver{}
	if transport, ok := http.DefaultTransport.(*http.Transport); ok {
		http.DefaultTransport = &http.Transport{
			Proxy: transport.Proxy, DialContext: transport.DialContext, ForceAttemptHTTP2: true, MaxIdleConns: transport.MaxIdleConns,
			IdleConnTimeout: transport.IdleConnTimeout, TLSHandshakeTimeout: transport.TLSHandshakeTimeout,
			ExpectContinueTimeout: transport.ExpectContinueTimeout,
		}
	}
	sched.LearnNetwork()
	program.Main()
	p.quit(engine.Exit{})
}

func (p *process) Done() <-chan struct{}       { return p.done }
func (p *process) Exit() engine.Exit           { return p.exit }
func (p *process) Listeners() []netip.AddrPort { return p.sockets.Listeners() }

// act comes before everything that another process, or a later start, could see.
func (p *process) act() {
	for p.muted != nil {
		<-p.muted
	}
}

// halt mutes p, and calls then as the harness when the world is idle.
func (p *process) halt(then func()) {
	if p.muted == nil {
		p.muted = make(chan struct{})
	}
	p.host.engine.outside(func() {
		go func() {
			sched.WaitIdle()
			then()
		}()
	})
}

func (p *process) pause() {
	p.halt(func() {
		if p.muted != nil {
			p.sched.Freeze()
		}
	})
}

func (p *process) resume() {
	if p.muted == nil {
		return
	}
	close(p.muted)
	p.muted = nil
	p.sched.Thaw()
	pending := p.pending
	p.pending = nil
	p.sayHeld()
	for _, sig := range pending {
		p.deliver(sig)
	}
}

// quit ends p from one of its own goroutines. No deferred call runs.
func (p *process) quit(exit engine.Exit) {
	p.act()
	p.end(exit)
	select {}
}

func (p *process) end(exit engine.Exit) {
	if !p.ending {
		p.ending, p.exit = true, exit
		p.halt(p.destroy)
	}
}

// destroy does what the kernel does for a process that has ended.
func (p *process) destroy() {
	p.host.engine.collector.ended()
	p.sched.Kill()
	p.sayUnfinished()
	p.sockets.CloseAll()
	for _, f := range p.files {
		_ = f.Close() // nobody is left to tell
	}
	for addr, size := range p.mapped {
		unmap(addr, size)
	}
	p.files, p.mapped, p.handlers, p.spec, p.output = nil, nil, nil, engine.Spec{}, output{}
	p.host.processes = slices.DeleteFunc(p.host.processes, func(x *process) bool { return x == p })
	close(p.done)
}
