package realengine

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/etcdsim/etcdsim/internal/engine"
)

type process struct {
	cmd            *exec.Cmd
	space          namespace
	stdout, stderr *outputPipe
	done           chan struct{}
	exit           engine.Exit

	stopped, killed atomic.Bool // by the signals sent, which may not have acted yet

	isService   bool
	openFiles   int // its Spec's
	maxMemory   atomic.Int64
	memoryWatch sync.Once
	starved     atomic.Bool // it was killed for its memory

	outputMu  sync.Mutex
	output    func(engine.Stream, []byte)
	panicLine string
}

// startProcess returns once the program itself runs, so that no signal hits the
// launcher instead. The caller must then call run, and close done.
func startProcess(request launch, space namespace, spec engine.Spec) (_ *process, err error) {
	var ours, theirs []io.Closer
	defer func() {
		closeAll(theirs)
		if err != nil {
			closeAll(ours)
		}
	}()
	p := &process{space: space, output: spec.Output, done: make(chan struct{}), isService: spec.Service, openFiles: spec.OpenFiles}
	pipes, err := os.MkdirTemp(pipeDir, "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(pipes)
	request.stdout, request.stderr = pipes+"/stdout", pipes+"/stderr"
	for path, pipe := range map[string]**outputPipe{request.stdout: &p.stdout, request.stderr: &p.stderr} {
		if *pipe, err = newOutputPipe(path); err != nil {
			return nil, err
		}
		ours, theirs = append(ours, *pipe), append(theirs, (*pipe).writer)
	}
	stdin, feed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ours, theirs = append(ours, feed), append(theirs, stdin)
	complaints, complain, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer complaints.Close()

	p.cmd = &exec.Cmd{
		Path:  selfPath,
		Args:  request.encode(),
		Env:   []string{}, // the scenario's applies only inside the host
		Stdin: stdin, Stdout: p.stdout.writer, Stderr: p.stderr.writer,
		ExtraFiles:  []*os.File{complaintFD - 3: complain, namespaceFD - 3: space.file},
		SysProcAttr: &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC, Setsid: true},
	}
	err = p.cmd.Start()
	_ = complain.Close()
	if err != nil {
		return nil, err
	}
	if complaint, _ := io.ReadAll(complaints); len(complaint) > 0 {
		_ = p.cmd.Wait() // the complaint says more
		return nil, errors.New(string(complaint))
	}
	go func() {
		defer feed.Close()
		if spec.Stdin != nil {
			_, _ = io.Copy(feed, spec.Stdin) // a program need not read it all
		}
	}()
	return p, nil
}

func closeAll(closers []io.Closer) {
	for _, c := range closers {
		_ = c.Close()
	}
}

// run delivers the output, and then records the exit.
func (p *process) run() {
	var readers sync.WaitGroup
	for stream, pipe := range map[engine.Stream]*outputPipe{engine.Stdout: p.stdout, engine.Stderr: p.stderr} {
		readers.Go(func() {
			defer pipe.Close()
			pipe.readLines(func(line []byte) { p.deliver(stream, line) }, p.awaitSignals)
		})
	}
	readers.Wait()
	_ = p.cmd.Wait() // an error only repeats the status
	p.exit = engine.Exit{Code: p.cmd.ProcessState.ExitCode()}
	status, _ := p.cmd.ProcessState.Sys().(syscall.WaitStatus)
	switch {
	case status.Signal() == unix.SIGTERM:
		p.exit.Signal = engine.Terminate
	case status.Signal() == unix.SIGKILL:
		p.exit.Signal, p.exit.OutOfMemory = engine.Kill, p.starved.Load()
	case status.Signaled(): // SIGABRT under GOTRACEBACK=crash, or a crash outside Go
		if p.exit.Panic = p.panicLine; p.exit.Panic == "" {
			p.exit.Panic = "fatal error: " + status.Signal().String()
		}
	case p.exit.Code == 2:
		p.exit.Panic = p.panicLine
	}
}

func (p *process) deliver(stream engine.Stream, line []byte) {
	p.outputMu.Lock()
	defer p.outputMu.Unlock()
	if stream == engine.Stderr && p.panicLine == "" &&
		(bytes.HasPrefix(line, []byte("panic: ")) || bytes.HasPrefix(line, []byte("fatal error: "))) {
		p.panicLine = string(bytes.TrimSpace(line))
	}
	if p.output != nil {
		p.output(stream, line)
	}
}

// awaitSignals waits until a Stop or Kill that was sent has reached every thread.
func (p *process) awaitSignals() {
	for p.stopped.Load() || p.killed.Load() {
		var info unix.Siginfo
		err := unix.Waitid(unix.P_PID, p.cmd.Process.Pid, &info, unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT|unix.WNOHANG, nil)
		if err != nil || info.Signo != 0 {
			return
		}
		time.Sleep(100 * time.Microsecond)
	}
}

func (p *process) Signal(sig engine.Signal) {
	var number syscall.Signal
	switch sig {
	case engine.Terminate:
		number = unix.SIGTERM
	case engine.Kill:
		number = unix.SIGKILL
		p.killed.Store(true)
	case engine.Stop:
		number = unix.SIGSTOP
		p.stopped.Store(true)
	case engine.Continue:
		number = unix.SIGCONT
		p.stopped.Store(false)
	}
	_ = p.cmd.Process.Signal(number) // fails only once it is done
}

func (p *process) Done() <-chan struct{} { return p.done }

func (p *process) Exit() engine.Exit { return p.exit }

// Listeners goes by descriptor, since the kernel keeps no age for a socket and
// hands out the lowest free descriptor.
func (p *process) Listeners() []netip.AddrPort {
	select {
	case <-p.done:
		return nil
	default:
	}
	// Errors here and below mean that the process or the descriptor is gone.
	sockets, _ := listSockets(p.space, listeningStates)
	byTarget := map[string]netip.AddrPort{}
	for _, s := range sockets {
		byTarget[fmt.Sprintf("socket:[%d]", s.Inode)] = s.local()
	}
	dir := fmt.Sprintf("/proc/%d/fd/", p.cmd.Process.Pid)
	entries, _ := os.ReadDir(dir)
	byFD := map[int]netip.AddrPort{}
	for _, entry := range entries {
		target, _ := os.Readlink(dir + entry.Name())
		if addr, ok := byTarget[target]; ok {
			fd, _ := strconv.Atoi(entry.Name())
			byFD[fd] = addr
		}
	}
	var listeners []netip.AddrPort
	for _, fd := range slices.Sorted(maps.Keys(byFD)) {
		listeners = append(listeners, byFD[fd])
	}
	return listeners
}
