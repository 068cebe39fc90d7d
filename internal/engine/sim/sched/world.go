//go:build etcdsim_world

package sched

import (
	"net"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

// InWorld reports whether this program was built as a world.
const InWorld = true

// A Process is a set of goroutines that share a random stream, a wall clock and a fate.
type Process = runtime.SimProcess

// A Guest answers a process's requests to the standard library.
type Guest interface {
	os.SimGuest
	net.SimGuest
	signal.SimGuest
	syscall.SimGuest
	syscall.SimRouter
}

// Boot seeds the scheduler, and sets the functions that end a process that
// crashed. They run in that process and must not return.
func Boot(seed uint64, crash func(fatal string, panicked any), overflow func()) {
	runtime.SimCrash, runtime.SimOverflow = crash, overflow
	runtime.SimSeed(seed)
	runtime.SimRestartAddrs()
}

// New makes a process with its own copy of the groups of package variables.
func New(seed uint64, groups ...vargroup.Group) *Process {
	names := make([]string, len(groups))
	for i, group := range groups {
		names[i] = group.Name()
	}
	return runtime.SimNewProcess(seed, names...)
}

// LearnNetwork repeats, for the calling process, what packages learn of the network as they are initialised.
func LearnNetwork() {
	for _, learn := range net.SimInits {
		learn()
	}
}

// Current returns the calling goroutine's process.
func Current() *Process { return runtime.SimCurrent() }

// Enter moves the calling goroutine to p, and returns the process that it left.
func Enter(p *Process) *Process { return runtime.SimEnter(p) }

// WaitIdle returns when no other goroutine can run.
func WaitIdle() { runtime.SimWaitIdle() }

// Steps counts goroutine switches.
func Steps() uint64 { return runtime.SimSteps() }

// Reap destroys the goroutines of killed processes. The world must be idle.
func Reap() { runtime.SimReap() }

// Points are the points that the build has put into one package.
type Points = runtime.SimPoints

// AllPoints returns the points of every package.
func AllPoints() []*Points { return runtime.SimAllPoints }

// Watch sets the functions that a goroutine calls at a point whose count is negative,
// and before it is preempted after that much work.
func Watch(atPoint func(hits *int64), mayPreempt func(work int64) bool) {
	runtime.SimAtPoint, runtime.SimMayPreempt = atPoint, mayPreempt
}

// Spend counts work of the calling goroutine, in nanoseconds, towards its preemption.
func Spend(work int64) { runtime.SimSpend(work) }

// HoldsSharedLock reports whether the calling goroutine holds a lock that is a package variable.
func HoldsSharedLock() bool { return runtime.SimHoldsSharedLock() }

// Clock returns the monotonic clock.
func Clock() int64 { return runtime.SimClock() }

// NewStream returns a file without a descriptor.
func NewStream(name string) *os.File { return os.SimNewStream(name) }

// FileInfo describes a file as the system has.
func FileInfo(name string, stat syscall.Stat_t) os.FileInfo { return os.SimFileInfo(name, stat) }

// Profile returns the coverage of the users' code that the world links.
func Profile() string { return lockstep.Profile() }
