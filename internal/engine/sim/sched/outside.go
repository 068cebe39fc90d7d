//go:build !etcdsim_world

package sched

import (
	"os"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

// InWorld reports whether this program was built as a world.
const InWorld = false

const outside = "the simulator runs only in a world, which etcdsim builds"

// A Process is a set of goroutines that share a random stream, a wall clock and a fate.
type Process struct {
	Guest       any
	ClockOffset *int64
	OpenFiles   uint64
}

// A Guest answers a process's requests to the standard library.
type Guest any

// Freeze needs a world.
func (*Process) Freeze() { panic(outside) }

// Thaw needs a world.
func (*Process) Thaw() { panic(outside) }

// Kill needs a world.
func (*Process) Kill() { panic(outside) }

// Boot needs a world.
func Boot(uint64, func(string, any), func()) { panic(outside) }

// New needs a world.
func New(uint64, ...vargroup.Group) *Process { panic(outside) }

// LearnNetwork needs a world.
func LearnNetwork() { panic(outside) }

// Current needs a world.
func Current() *Process { panic(outside) }

// Enter needs a world.
func Enter(*Process) *Process { panic(outside) }

// WaitIdle needs a world.
func WaitIdle() { panic(outside) }

// Steps needs a world.
func Steps() uint64 { panic(outside) }

// Reap needs a world.
func Reap() { panic(outside) }

// Points are the points that the build has put into one package.
type Points struct {
	Package, Table string
	Hits           []int64
}

// AllPoints needs a world.
func AllPoints() []*Points { panic(outside) }

// Watch needs a world.
func Watch(func(*int64), func(int64) bool) { panic(outside) }

// Spend needs a world.
func Spend(int64) { panic(outside) }

// HoldsSharedLock needs a world.
func HoldsSharedLock() bool { panic(outside) }

// Clock needs a world.
func Clock() int64 { panic(outside) }

// NewStream needs a world.
func NewStream(string) *os.File { panic(outside) }

// FileInfo needs a world.
func FileInfo(string, syscall.Stat_t) os.FileInfo { panic(outside) }

// Profile needs a world.
func Profile() string { panic(outside) }
