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
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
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
	host     *host
	spec     engine.Spec
	pid      int
	standard [3]stream
	output   output

	root     *process   // the one that the harness started
	parent   *process   // nil for that one
	children []*process // those that it has not waited for

	image

	pending []syscall.Signal // sent while it was muted
	muted   chan struct{}    // closed by Continue
	ending  bool
	endedBy syscall.Signal
	exit    engine.Exit
	done    chan struct{}
}

// An image is what a process loses when it turns into another program.
type image struct {
	sched     *sched.Process
	remote    *remote // nil unless it is an OS process of its own, and has begun
	dir       string
	env       lockstep.Env
	sockets   *simnet.Owner
	files     []*simdisk.File
	streams   []openStream
	mapped    map[uintptr]uintptr
	handlers  []handler
	refusals  lockstep.Refusals
	processor lockstep.Processor
	embeds    bool
}

func (h *host) Start(spec engine.Spec) (engine.Process, error) {
	p, err := h.start(spec)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (h *host) start(spec engine.Spec) (*process, error) {
	program, err := h.engine.program(spec)
	if err != nil {
		return nil, err
	}
	if h.off {
		return nil, fmt.Errorf("%s is powered off", h.name)
	}
	h.lastPID++
	p := &process{host: h, spec: spec, pid: h.lastPID, done: make(chan struct{})}
	p.standard = [3]stream{input{reader: spec.Stdin}, console{stream: engine.Stdout}, console{stream: engine.Stderr}}
	p.root, p.output.sink = p, &sink{owner: p, take: spec.Output}
	h.processes = append(h.processes, p)
	p.load(program)
	return p, nil
}

// load gives the process the image of its Spec, which begins to run a little later.
func (p *process) load(program Program) {
	h, e, spec := p.host, p.host.engine, p.spec
	h.starts[spec.Program]++
	seed := e.seed(fmt.Sprint(h.name, " ", spec.Program, " ", h.starts[spec.Program]))
	groups := append([]vargroup.Group{vargroup.Process, vargroup.Logger}, program.Variables...)
	main := func() { p.run(program) }
	if program.build.Path != "" {
		groups, main = nil, func() { p.runRemote(program.build, seed) }
	}
	p.image = image{
		sched: sched.New(seed, groups...), dir: path.Join("/", spec.Dir), env: slices.Clone(spec.Env),
		sockets: h.net.NewOwner(p.act), mapped: map[uintptr]uintptr{},
	}
	p.sched.Guest, p.sched.ClockOffset = sched.Guest(p.guest()), &h.clockOffset
	p.sockets.Allowance = p.socketAllowance
	p.applyLimits()
	if p.muted != nil {
		p.sched.Freeze()
	}
	e.collector.started(spec.Program == engine.Etcd && program.build.Path == "")
	delay, own := h.around(execTime), p.sched
	go func() {
		sched.Enter(own)
		time.Sleep(delay)
		main()
	}()
}

// unload frees the process's image. The world must be idle.
func (p *process) unload() {
	p.host.engine.collector.ended()
	p.sched.Kill()
	if p.remote != nil {
		p.remote.stop()
	}
	p.sockets.CloseAll()
	for _, f := range p.files {
		_ = p.host.closeFile(f) // nobody is left to tell
	}
	for _, s := range p.streams {
		s.release()
	}
	for addr, size := range p.mapped {
		unmap(addr, size)
	}
	p.image = image{sched: p.sched, sockets: p.sockets}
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
	if p.ending {
		return
	}
	p.ending, p.exit = true, exit
	var doomed []*process
	if p.parent == nil && (p.spec.Service || exit.Signal == engine.Kill) {
		doomed = slices.DeleteFunc(p.family(), func(other *process) bool { return other == p })
	}
	for _, other := range doomed {
		other.Signal(engine.Kill)
	}
	p.halt(func() { p.destroy(doomed) })
}

// destroy does what the kernel does for a process that has ended. It is done once the doomed are.
func (p *process) destroy(doomed []*process) { //nolint:unparam // the scheduler's calls return only in a world
	p.closeOutput()
	p.unload()
	close(p.muted) // the harness may hold one of its connections, and must learn that it is closed
	p.muted = nil
	for _, s := range p.standard {
		s.release()
	}
	p.spec, p.standard, p.children = engine.Spec{}, [3]stream{}, nil
	for _, other := range doomed {
		<-other.done
	}
	p.host.processes = slices.DeleteFunc(p.host.processes, func(x *process) bool { return x == p })
	close(p.done)
}
