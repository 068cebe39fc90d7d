// Package engine is the boundary between a world and the machines that it runs
// on. An engine provides hosts, processes and a network. It knows nothing of
// scenarios, members or assertions.
//
// Under simulation every goroutine shares one thread and one virtual clock, so
// callers use package time, channels and locks as usual, and never spin.
package engine

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"time"
)

// Kind names an engine.
type Kind string

// The engines.
const (
	Sim  Kind = "sim"
	Real Kind = "real"
)

// ErrUnsupported is wrapped by the error for a fault that an engine cannot inject.
var ErrUnsupported = errors.New("this engine cannot do that")

// An Engine is safe for concurrent use. It is made for one work directory, in
// which the directory NAME is the root of the host NAME.
type Engine interface {
	Kind() Kind
	// Version is the etcd release that hosts run by default, such as "v3.7.4".
	Version() string
	// AddHost makes a machine that is powered on. Its root directory must exist.
	AddHost(name string, addrs []netip.Addr) (Host, error)
	// ListenDNS opens port 53 at addr, on a machine that no fault touches.
	ListenDNS(addr netip.Addr) (net.PacketConn, net.Listener, error)
	// SetLinks replaces every network fault. It acts on open connections too.
	SetLinks(links []Link) error
	// ResetConnections resets the open connections between two hosts.
	ResetConnections(a, b string) error
	// Close ends every process.
	Close() error
}

// A Link spoils the packets that the host From sends to the host To.
type Link struct {
	From, To string
	Port     uint16        // the destination port; zero for all
	Loss     float64       // the share of packets that is stopped, from 0 to 1
	Reject   bool          // answer a stopped packet with a reset
	Delay    time.Duration // added to each packet that passes
	Rate     int64         // the bytes that pass in a second, headers included; zero for no bound
	MTU      int           // a larger packet vanishes; zero for no bound
	// NoRoute has no To. It tells From when it connects to an address that no running host has.
	NoRoute bool
}

// A Host is one machine.
type Host interface {
	// Start runs a program and returns at once.
	Start(spec Spec) (Process, error)
	// Dial opens a TCP connection from this host to one of its own addresses or
	// its loopback. Links do not apply to it.
	Dial(ctx context.Context, addr netip.AddrPort) (net.Conn, error)
	// Listen opens a TCP port for the harness. The unspecified IPv6 address takes IPv4 too.
	Listen(addr netip.AddrPort) (Listener, error)
	// Connect opens a TCP connection to any address of the world, as a process of this host would.
	Connect(ctx context.Context, addr netip.AddrPort) (Conn, error)
	// PowerOff ends every process without a packet, and keeps the host silent.
	// It returns once the processes are done.
	PowerOff(loss Loss) error
	PowerOn() error
	// Settle hears that the harness is about to change a file or a tree of the host.
	// No loss of power undoes that change, or what it rests on.
	Settle(path string)
	SetAddrs(addrs []netip.Addr) error
	SetDisk(disk Disk) error
	// SetLimits acts on the processes that run, too.
	SetLimits(limits Limits) error
	// StepClock moves the wall clock by offset. The monotonic clock stays.
	StepClock(offset time.Duration) error
}

// Loss says what becomes of the changes to a disk that were not synced when its host goes off.
type Loss string

// The losses. The last two need [DiskFaults].
const (
	LoseWrites  Loss = ""       // writes may be lost or torn; names and set lengths stay
	LoseNothing Loss = "none"   // as after an orderly shutdown
	LoseStrict  Loss = "strict" // names and lengths may be undone too
	LoseAll     Loss = "all"    // all is undone
)

// IsHarsh reports whether the loss can undo more than writes.
func (l Loss) IsHarsh() bool { return l == LoseStrict || l == LoseAll }

// Disk is the condition of a host's disk. The zero value is a healthy one.
type Disk struct {
	SyncTime time.Duration // how long a sync takes; zero for the usual time
	Rate     int64         // the bytes that syncs write in a second; zero for no bound
	Full     bool          // writes and new files fail with ENOSPC
	Failing  bool          // writes and syncs fail with EIO
}

// Limits bound each process of a host. A zero field is no bound.
type Limits struct {
	OpenFiles int           // files and sockets; it wins over Spec.OpenFiles
	Memory    int64         // a service that holds more bytes is killed; needs [MemoryLimits]
	PointTime time.Duration // what each point in etcd's code takes; needs [Points]
}

// Stream is standard output or standard error.
type Stream int

// The streams, by descriptor.
const (
	Stdout Stream = 1
	Stderr Stream = 2
)

// A Spec describes a process to start.
type Spec struct {
	Program string
	Args    []string  // without the program's name
	Env     []string  // the whole environment, as KEY=VALUE
	Dir     string    // the working directory on the host; "" for the root
	Version string    // a release or a binary in place of the default
	Stdin   io.Reader // nil reads as empty
	// OpenFiles limits its files and sockets, and those of its children. Zero leaves the usual limit.
	OpenFiles int
	// Apart asks the simulator to give one of etcd's programs all its package variables to itself.
	Apart bool
	// Service says that the processes that it has started are killed when it ends, as under systemd.
	// Otherwise that happens only if it is killed.
	Service bool

	// Main, if set, is the program, which Program then only names. It shares the harness's
	// memory, and has the host's network and files. Only the simulator can run one.
	Main func()

	// Output gets each line with its newline, and a last unfinished line without
	// one, all before Done is closed. Calls do not overlap. It must not block or
	// keep line. If it signals Stop or Kill, the writer gets no further.
	Output func(stream Stream, line []byte)
	// Syncing, if set, is called as the process begins a disk sync, under the
	// rules of Output. Only the simulator calls it.
	Syncing func()
	// Ready, if set, is called when etcd tells systemd that it is ready. It must not block.
	Ready func()
	// Etcd is offered to a user's program. Only the simulator runs those.
	Etcd LocalEtcd
	// Init is offered to the tools of the shell.
	Init Init
	// Child, if set, decides on each program that the process starts. It may block.
	Child func(Child) error
	// Noted, if set, gets each note, under the rules of Output.
	Noted func(Note)
}

// LocalEtcd is the etcd of a program's own host.
type LocalEtcd interface {
	Start(flags []string) error
	Stop() error
	Running() bool
	// Embedded says that the program is starting etcd inside itself, configured as by these flags.
	Embedded(flags []string)
}

// Signal is what can be sent to a process.
type Signal int

// The signals.
const (
	Terminate Signal = iota + 1 // SIGTERM
	Kill                        // SIGKILL
	Stop                        // SIGSTOP
	Continue                    // SIGCONT
)

// A Process is one run of a program.
type Process interface {
	// Signal never blocks. It does nothing to a process that is done.
	Signal(sig Signal)
	Done() <-chan struct{}
	// Exit is valid once Done is closed.
	Exit() Exit
	// Listeners returns the TCP addresses that the process listens on, oldest first.
	Listeners() []netip.AddrPort
}

// Exit is how a process ended.
type Exit struct {
	Code   int    // -1 after a signal; 2 after a panic
	Signal Signal // Terminate or Kill, if one of them or a power loss ended it
	Panic  string // the first line of a panic or fatal error, such as "panic: boom"
	// OutOfMemory says that it was killed because it held more than Limits.Memory.
	OutOfMemory bool
}

// Binaries are the absolute paths of the programs of one real etcd.
type Binaries struct {
	Version                string // such as "v3.7.4"
	Etcd, Etcdctl, Etcdutl string
}
