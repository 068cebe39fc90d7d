package sim

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine/machine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
)

// An osProcess is a real child of the world. Its methods must run as the harness.
type osProcess struct {
	lockstep.Link
	pid int // zero once it has been waited for
}

// Environment is the whole real environment of a world, and of each of its guests.
func Environment() []string {
	return []string{"GOMAXPROCS=1", "GOGC=off", "GODEBUG=netdns=go", "TZ="}
}

// startOSProcess uses no part of package os, whose pipes would wake the runtime at real times.
// What the child's runtime prints goes to the runner, as the world's own does.
func startOSProcess(binary string, args ...string) (*osProcess, error) {
	var down, up [2]int
	files, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err = errors.Join(err, syscall.Pipe(down[:]), syscall.Pipe(up[:])); err != nil {
		return nil, machine.Blame(err)
	}
	for _, fd := range []int{down[0], down[1], up[0], up[1], files[0], files[1]} {
		syscall.CloseOnExec(fd)
	}
	theirs := []uintptr{0, 2, 2, lockstep.InFD: uintptr(down[0]), lockstep.OutFD: uintptr(up[1]), lockstep.FilesFD: uintptr(files[1])}
	pid, err := syscall.ForkExec(binary, args, &syscall.ProcAttr{Dir: "/", Env: Environment(), Files: theirs, Sys: diesWithWorld()})
	closeAll(down[0], up[1], files[1])
	if err != nil {
		return nil, machine.Blame(fmt.Errorf("starting %s: %w", binary, err))
	}
	return &osProcess{lockstep.Link{In: up[0], Out: down[1], Files: files[0]}, pid}, checkDescriptor(files[1])
}

func closeAll(fds ...int) {
	for _, fd := range fds {
		_ = syscall.Close(fd) // nothing was written that could be lost
	}
}

// end returns once the process holds no lock or mapping.
func (o *osProcess) end() (status syscall.WaitStatus) {
	if o.pid == 0 {
		return 0
	}
	_ = syscall.Kill(o.pid, syscall.SIGKILL) // it may be gone already
	for {
		if _, err := syscall.Wait4(o.pid, &status, 0, nil); !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	closeAll(o.In, o.Out, o.Files)
	o.pid = 0
	return status
}

// lost ends the world, as a process has ended without a word. What it printed tells the runner why.
func (o *osProcess) lost(what string) {
	status := o.end()
	if status.Signaled() && status.Signal() == syscall.SIGKILL {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL) // the runner knows what that means
	}
	fmt.Fprintf(os.Stderr, "the OS process of %s ended by itself, with the status %#x\n", what, status)
	os.Exit(2)
}
