//go:build etcdsim_world

package lockstep

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A guest answers the overlay in place of system calls. There is one in an OS process.
type guest struct {
	Env
	link    Link
	process *runtime.SimProcess
	// kernel is what this package runs as while it uses the link: it reaches the machine, and is never preempted.
	kernel *runtime.SimProcess

	program, host string
	pid           int
	clockOffset   int64
	consoles      [3]bool
	refusals      *Refusals // nil if they are not told

	lastID    int64
	awaited   map[int64]func(Message) // by the ID of the request
	files     map[*os.File]file
	sockets   map[int64]*socket
	handlers  []chan<- os.Signal // by handle
	traps     []*trap
	garbage   garbage
	processor Processor
}

// init turns the OS process into a simulated one, if it was started as such.
func init() {
	if len(os.Args) == 0 || os.Args[0] != GuestName {
		return
	}
	g := &guest{
		link: Link{In: InFD, Out: OutFD, Files: FilesFD}, kernel: runtime.SimNewProcess(0),
		awaited: map[int64]func(Message){}, files: map[*os.File]file{}, sockets: map[int64]*socket{},
	}
	if !slices.Contains(os.Args, Quiet) {
		g.refusals = &Refusals{}
	}
	time.Now().Zone() // UTC, as in the world; a process could not read the machine's
	runtime.SimRunAlone()
	runtime.SimWaitIdle()
	runtime.SimEnter(g.kernel)
	g.take()
	runtime.SimCrash = func(fatal string, panicked any) { g.die(CrashOf(fatal, panicked)) }
	runtime.SimOverflow = func() { g.die(Overflow) }
	runtime.SimAtPoint, runtime.SimMayPreempt = g.atPoint, g.mayPreempt
	go g.takeTurns()
	runtime.SimEnter(g.process)
}

func (g *guest) begin(m Message) {
	seed, args := uint64(m.Ints[0]), m.Words[2:][:m.Ints[2]]
	g.program, g.host, g.pid, g.Env = m.Words[0], m.Words[1], int(m.Ints[1]), m.Words[2+len(args):]
	os.Args = append([]string{g.program}, args...)
	g.process = runtime.SimNewProcess(seed)
	g.process.Guest, g.process.ClockOffset = g, &g.clockOffset
	runtime.SimSeed(seed)
	runtime.SimRestartAddrs()
	runtime.SimMainStarts = func() {
		// Packages may draw more on one processor than on another as they are initialised.
		g.process.Seed(^seed)
		runtime.SimRestartAddrs()
		g.placeTraps()
	}
}

// current returns the guest that the caller runs in, or nil.
func current() *guest {
	g, _ := runtime.SimGuest().(*guest)
	return g
}

// IsGuest reports whether the caller runs in a guest.
func IsGuest() bool { return current() != nil }

// takeTurns hands the turn back whenever nothing else can run.
func (g *guest) takeTurns() {
	for {
		runtime.SimWaitIdle()
		if !g.garbage.collect() {
			g.exchange(Turn{Kind: Run, Clock: runtime.SimNextTimer()})
		}
	}
}

// exchange must run as the kernel.
func (g *guest) exchange(t Turn) {
	g.check(g.link.Give(t))
	g.take()
}

func (g *guest) take() {
	t, err := g.link.Take()
	for ; err == nil && t.Kind == Observe; t, err = g.link.Take() {
		g.queueCounters()
		g.check(g.link.Give(t))
	}
	g.check(err)
	runtime.SimSetClock(t.Clock)
	g.clockOffset = t.Offset
	for m := range t.Messages() {
		g.hear(m)
	}
}

// check ends a guest whose world is gone.
func (g *guest) check(err error) {
	if err != nil {
		syscall.Exit(1)
	}
}

func (g *guest) hear(m Message) {
	switch m.Op {
	case Reply:
		handle := g.awaited[m.ID]
		delete(g.awaited, m.ID)
		m.Data = bytes.Clone(m.Data)
		g.garbage.bytes += uint64(len(m.Data))
		handle(m)
	case Begin:
		g.begin(m)
	case Console:
		g.consoles[m.Handle] = true
	case Signalled:
		select {
		case g.handlers[m.Handle] <- syscall.Signal(m.Ints[0]):
		default:
		}
	case Spoiled:
		if s := g.sockets[m.Handle]; s != nil {
			s.room = 0
		}
	case Arm:
		g.arm(m)
	case Disarm:
		g.disarm(m.ID)
	case Limit:
		g.process.OpenFiles = uint64(m.Ints[0])
		g.processor.SetPointTime(time.Duration(m.Ints[1]))
		g.placeTraps()
	default:
		panic("the world sent a request")
	}
}

// tell queues a request that has no reply.
func (g *guest) tell(m Message) {
	g.garbage.bytes += uint64(len(m.Data))
	g.link.Queue(m)
}

// ask queues a request. handle gets the reply as the kernel, and must not block.
func (g *guest) ask(m Message, handle func(Message)) (id int64) {
	g.lastID++
	m.ID, g.awaited[g.lastID] = g.lastID, handle
	g.tell(m)
	return m.ID
}

// call waits for the reply, while the other goroutines and the clock go on.
func (g *guest) call(m Message) Message {
	done := make(chan Message, 1)
	g.ask(m, func(reply Message) { done <- reply })
	return <-done
}

// callAtOnce is for a request that the world answers in the same turn. Nothing else runs meanwhile.
func (g *guest) callAtOnce(m Message) (reply Message) {
	defer runtime.SimEnter(runtime.SimEnter(g.kernel))
	g.ask(m, func(m Message) { reply = m })
	g.exchange(Turn{Kind: AtOnce})
	return reply
}

// Work is counted in goroutine switches, as in the world.
const (
	workPerCollection = 30_000
	bytesPerWork      = 256
	nanosPerWork      = 256
)

// garbage is collected at points that the seed alone decides.
type garbage struct {
	bytes, nanos uint64
	last         uint64 // the work at the latest collection
}

// collect reports whether a collection was due.
func (c *garbage) collect() bool {
	work := runtime.SimSteps() + c.bytes/bytesPerWork + c.nanos/nanosPerWork
	if work-c.last < workPerCollection {
		return false
	}
	c.last = work
	runtime.GC()
	return true
}

// mayPreempt refuses inside this package, whose state no lock guards.
func (g *guest) mayPreempt(work int64) bool {
	left := false
	for frame := range stack() {
		inside := isOwn(frame.Function) && strings.Contains(frame.Function, "/lockstep.")
		if inside && left {
			return false
		}
		left = left || !inside // the innermost frames are this call's own
	}
	g.garbage.nanos += uint64(work)
	return true
}
