package sim

import (
	"context"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
)

// A remote stands in for a process that is an OS process of its own: see package lockstep.
// It serves each request by the method that a process inside the world would call.
type remote struct {
	guest
	*osProcess
	build engine.Build
	news  chan struct{} // holds a token while something waits that the guest must hear

	lastHandle int64
	files      map[int64]*os.File
	sockets    map[int64]*remoteSocket
	dials      map[int64]context.CancelFunc // by the ID of the request
	signals    map[int64]chan os.Signal
}

// runRemote is the main function of a stand-in.
func (p *process) runRemote(build engine.Build, seed uint64) {
	e := p.host.engine
	r := &remote{
		guest: p.guest(), build: build, news: make(chan struct{}, 1), lastHandle: 2,
		files: map[int64]*os.File{}, sockets: map[int64]*remoteSocket{},
		dials: map[int64]context.CancelFunc{}, signals: map[int64]chan os.Signal{},
	}
	args := []string{lockstep.GuestName}
	if engine.OfEtcd(p.spec.Program) {
		args = append(args, lockstep.Quiet)
	}
	e.outside(func() {
		var err error
		if r.osProcess, err = startOSProcess(build.Path, args...); err != nil {
			e.endWorld(err)
		}
	})
	p.remote = r
	r.begin(seed)
	for timer := time.NewTimer(0); ; {
		turn := r.exchange()
		for m := range turn.Messages() {
			r.serve(m)
		}
		if turn.Kind != lockstep.AtOnce {
			r.await(timer, turn.Clock)
		}
	}
}

func (r *remote) begin(seed uint64) {
	p := r.p
	r.Queue(lockstep.Message{
		Op: lockstep.Begin, Words: slices.Concat([]string{p.spec.Program, p.host.name}, p.spec.Args, p.env),
		Ints: [4]int64{int64(seed), int64(p.pid), int64(len(p.spec.Args))},
	})
	p.applyLimits()
	for fd, f := range []*os.File{os.Stdin, os.Stdout, os.Stderr} {
		r.files[int64(fd)] = f
		if _, ok := p.standard[fd].(console); ok {
			r.Queue(lockstep.Message{Op: lockstep.Console, Handle: int64(fd)})
		}
	}
	for _, t := range p.host.engine.points.all {
		r.arm(t)
	}
}

// exchange lets the guest run.
func (r *remote) exchange() (turn lockstep.Turn) {
	r.p.act()
	select {
	case <-r.news:
	default:
	}
	r.p.host.engine.outside(func() {
		turn = r.turnOn(&r.Link, lockstep.Turn{Clock: sched.Clock(), Offset: r.p.host.clockOffset})
	})
	return turn
}

func (r *remote) turnOn(link *lockstep.Link, ours lockstep.Turn) (theirs lockstep.Turn) {
	err := link.Give(ours)
	if err == nil {
		theirs, err = link.Take()
	}
	if err != nil {
		r.lost(fmt.Sprint(r.p.spec.Program, " on ", r.p.host.name))
	}
	return theirs
}

// await returns when the guest has something to do: news, or its timer at next.
func (r *remote) await(timer *time.Timer, next int64) {
	timer.Stop()
	if next != 0 {
		timer.Reset(time.Duration(next - sched.Clock()))
	}
	select {
	case <-r.news:
	case <-timer.C:
	}
	// One turn then carries all that this instant brings. A killed process may not be left in that queue.
	r.p.host.engine.outside(sched.WaitIdle)
}

func (r *remote) tell(m lockstep.Message) {
	r.Queue(m)
	select {
	case r.news <- struct{}{}:
	default:
	}
}

func (r *remote) reply(to, m lockstep.Message) {
	m.Op, m.ID = lockstep.Reply, to.ID
	r.tell(m)
}

// later answers a request that may wait.
func (r *remote) later(to lockstep.Message, answer func() lockstep.Message) {
	go func() { r.reply(to, answer()) }()
}

func (r *remote) newHandle() int64 {
	r.lastHandle++
	return r.lastHandle
}

func result[T int | syscall.WaitStatus](value T, err error) lockstep.Message {
	return lockstep.Message{Ints: [4]int64{int64(value)}, Err: err}
}

// serve does at once what cannot wait, so that the guest's acts keep their order.
func (r *remote) serve(m lockstep.Message) {
	switch p := r.p; m.Op {
	case lockstep.Exit:
		p.quit(engine.Exit{Code: int(m.Ints[0]), Panic: m.Words[0]})
	case lockstep.Output:
		_, _ = p.writeStandard(int(m.Handle), m.Data) // a console takes all
	case lockstep.Ready:
		NotifyReady()
	case lockstep.Embedded:
		r.later(m, func() lockstep.Message {
			Embedding(m.Words)
			return lockstep.Message{}
		})
	case lockstep.Spring:
		r.later(m, func() lockstep.Message {
			r.spring(m.Handle)
			return lockstep.Message{}
		})
	case lockstep.Notify:
		r.Notify(r.signalChannel(m.Handle), m.Signals())
	case lockstep.StopNotify:
		r.StopNotify(r.signalChannel(m.Handle))
	case lockstep.Reset:
		r.ResetSignals(m.Signals())
	case lockstep.Kill:
		r.reply(m, result(0, r.Kill(int(m.Ints[0]), syscall.Signal(m.Ints[1]))))
	case lockstep.Start, lockstep.Exec:
		r.later(m, func() lockstep.Message { return r.launch(m.Op, m.Launch()) })
	case lockstep.Wait:
		r.later(m, func() lockstep.Message { return result(r.WaitProcess(int(m.Ints[0]))) })
	case lockstep.Netlink:
		data, err := r.NetlinkRIB(int(m.Ints[0]), int(m.Ints[1]))
		r.reply(m, lockstep.Message{Data: data, Err: err})
	default:
		if m.Op.IsFileOp() {
			r.serveFile(m)
		} else {
			r.serveSocket(m)
		}
	}
}

func (r *remote) launch(op lockstep.Op, l lockstep.Launch) lockstep.Message {
	if op == lockstep.Exec {
		return result(0, r.Exec(l.Path, l.Argv, l.Env))
	}
	attr := &os.ProcAttr{Dir: l.Dir, Env: l.Env}
	for _, handle := range l.Streams {
		attr.Files = append(attr.Files, r.files[handle])
	}
	return result(r.StartProcess(l.Path, l.Argv, attr))
}

// signalChannel returns the channel that leads to one of the guest's.
func (r *remote) signalChannel(handle int64) chan os.Signal {
	if r.signals[handle] == nil {
		signals := make(chan os.Signal, 8)
		r.signals[handle] = signals
		go func() {
			for sig := range signals {
				r.tell(lockstep.Message{Op: lockstep.Signalled, Handle: handle, Ints: [4]int64{int64(sig.(syscall.Signal))}})
			}
		}()
	}
	return r.signals[handle]
}

// observe adds the guest's counters to into. It must run as the harness, and changes nothing in the run.
func (r *remote) observe(into *counters) {
	if r.pid == 0 || !r.build.Own && !r.p.host.engine.cfg.Lockstep.Cover {
		return
	}
	for m := range r.turnOn(r.Aside(), lockstep.Turn{Kind: lockstep.Observe}).Messages() {
		switch {
		case m.Op == lockstep.Cover && m.Words[0] != "":
			into.profiles = append(into.profiles, m.Words[0])
		case m.Op == lockstep.Hits && r.build.Own:
			into.addHits(m.Words[0], m.Counts())
		}
	}
}

// stop ends the OS process, and keeps its counters.
func (r *remote) stop() {
	r.observe(&r.p.host.engine.ofGuests)
	r.end()
}

// remotes returns the stand-ins of all hosts.
func (e *Engine) remotes() (all []*remote) {
	for _, h := range e.order {
		for _, p := range h.processes {
			if p.remote != nil {
				all = append(all, p.remote)
			}
		}
	}
	return all
}

// Finish ends every OS process of the world's, after which nothing may run. It returns the coverage
// of users' code: for the world and for each guest that counts, the lines of a profile.
func (e *Engine) Finish() (profiles []string) {
	e.outside(func() {
		for _, r := range e.remotes() {
			r.stop()
		}
	})
	if own := sched.Profile(); own != "" {
		return append(e.ofGuests.profiles, own)
	}
	return e.ofGuests.profiles
}
