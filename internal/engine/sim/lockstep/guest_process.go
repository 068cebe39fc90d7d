//go:build etcdsim_world

package lockstep

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
)

func (g *guest) Hostname() string   { return g.host }
func (g *guest) Getpid() int        { return g.pid }
func (g *guest) Executable() string { return ProgramDir + "/" + g.program }
func (g *guest) Exit(code int)      { g.exit(code, "") }

// exit never gets its reply, as the world ends the OS process.
func (g *guest) exit(code int, panicked string) {
	g.callAtOnce(Message{Op: Exit, Ints: [4]int64{int64(code & 0xff)}, Words: []string{panicked}})
}

func (g *guest) die(crash Crash) {
	g.printError(string(crash))
	g.exit(2, crash.FirstLine())
}

// printError writes to the process's own standard error, whatever os.Stderr now is.
func (g *guest) printError(text string) {
	_, _ = g.write(file{handle: 2, mayBlock: true}, []byte(text), -1) // nobody is left to tell
}

func (g *guest) Refused() {
	if g.refusals == nil {
		return
	}
	if line := g.refusals.Note(); line != "" {
		g.printError(line)
	}
}

func (g *guest) Notify(c chan<- os.Signal, signals []os.Signal) {
	handle := slices.Index(g.handlers, c)
	if handle < 0 {
		handle, g.handlers = len(g.handlers), append(g.handlers, c)
	}
	g.tell(Message{Op: Notify, Handle: int64(handle), Data: SignalBytes(signals)})
}

func (g *guest) StopNotify(c chan<- os.Signal) {
	if handle := slices.Index(g.handlers, c); handle >= 0 {
		g.handlers[handle] = nil // a signal may be on its way
		g.tell(Message{Op: StopNotify, Handle: int64(handle)})
	}
}

func (g *guest) ResetSignals(signals []os.Signal) {
	g.tell(Message{Op: Reset, Data: SignalBytes(signals)})
}

func (g *guest) Kill(pid int, sig syscall.Signal) error {
	return g.callAtOnce(Message{Op: Kill, Ints: [4]int64{int64(pid), int64(sig)}}).Err
}

func (g *guest) StartProcess(name string, argv []string, attr *os.ProcAttr) (int, error) {
	launch := Launch{Path: name, Dir: attr.Dir, Argv: argv, Env: attr.Env, Streams: [3]int64{NoHandle, NoHandle, NoHandle}}
	for i, f := range attr.Files {
		launch.Streams[i] = g.file(f).handle
	}
	reply := g.call(launch.Message(Start))
	return int(reply.Ints[0]), reply.Err
}

func (g *guest) Exec(name string, argv, env []string) error {
	return g.call(Launch{Path: name, Argv: argv, Env: env}.Message(Exec)).Err
}

func (g *guest) WaitProcess(pid int) (syscall.WaitStatus, error) {
	reply := g.call(Message{Op: Wait, Ints: [4]int64{int64(pid)}})
	return syscall.WaitStatus(reply.Ints[0]), reply.Err
}

func (g *guest) NetlinkRIB(request, family int) ([]byte, error) {
	reply := g.callAtOnce(Message{Op: Netlink, Ints: [4]int64{int64(request), int64(family)}})
	return reply.Data, reply.Err
}

// The guest's mappings end with its OS process.

func (g *guest) Mapped(_, _ uintptr) {}

func (g *guest) MapRefused(size uintptr) {
	if size < HopelessMapping {
		g.blameMachine("mapping a file", syscall.ENOMEM)
	}
}

// blameMachine ends the OS process, and so the run. The runner reads the cause, and knows the machine's limits.
func (g *guest) blameMachine(doing string, err error) {
	runtime.SimEnter(g.kernel)
	fmt.Fprintf(os.NewFile(2, "stderr"), "%s in %s on %s: %v\n", doing, g.program, g.host, err)
	syscall.Exit(2)
}

// NotifyReady says that etcd tells systemd that it is ready. The caller must run in a guest.
func NotifyReady() { current().tell(Message{Op: Ready}) }

// Embedding says that the program is starting etcd inside itself, configured as by these flags.
func Embedding(flags []string) {
	if g := current(); g != nil {
		g.call(Message{Op: Embedded, Words: flags})
	}
}
