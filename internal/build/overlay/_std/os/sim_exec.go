package os

import (
	"errors"
	"internal/poll"
	"syscall"
)

// SimParent is the part of SimGuest that starts other processes, and talks to them.
type SimParent interface {
	// StartProcess gets a whole environment, and at most three files.
	StartProcess(name string, argv []string, attr *ProcAttr) (pid int, err error)
	WaitProcess(pid int) (syscall.WaitStatus, error)
	// Pipe returns two results of SimNewStream.
	Pipe() (r, w *File)
	// ReadStream reads a standard stream, or a result of SimNewStream.
	ReadStream(f *File, b []byte) (int, error)
}

// SimNewStream returns a file without a descriptor, whose every use goes to the SimGuest.
func SimNewStream(name string) *File {
	return &File{&file{pfd: poll.FD{Sysfd: -1}, name: name, simStream: true}}
}

func (f *File) simIsStream() bool { return f != nil && (f.simStream || uint(f.pfd.Sysfd) <= 2) }

func Pipe() (r *File, w *File, err error) {
	if g := simGuest(); g != nil {
		r, w = g.Pipe()
		return r, w, nil
	}
	return stdPipe()
}

func StartProcess(name string, argv []string, attr *ProcAttr) (*Process, error) {
	var pid int
	var err error
	switch g, whole := simGuest(), *attr; {
	case g == nil:
		err = errors.New("a simulated world cannot start a real program; run this code on a host")
	case len(attr.Files) > 3:
		err = errors.New("a simulated process can pass on only its three standard streams")
	default:
		if whole.Env == nil {
			whole.Env = Environ()
		}
		pid, err = g.StartProcess(name, argv, &whole)
	}
	if err != nil {
		return nil, &PathError{Op: "fork/exec", Path: name, Err: err}
	}
	return newPIDProcess(pid), nil
}

func findProcess(pid int) (*Process, error) { return newPIDProcess(pid), nil }

func (p *Process) wait() (*ProcessState, error) {
	g := simGuest()
	if g == nil || p.pidStatus() == statusReleased {
		return nil, syscall.EINVAL
	}
	status, err := g.WaitProcess(p.Pid)
	if err != nil {
		return nil, NewSyscallError("wait", err)
	}
	p.doRelease(statusDone)
	return &ProcessState{pid: p.Pid, status: status, rusage: new(syscall.Rusage)}, nil
}
