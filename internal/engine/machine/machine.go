// Package machine explains what the real machine refuses a run: which of its limits
// was met, and the way out. Such a run has no verdict on etcd.
package machine

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A Limit is one of those that the shell's ulimit sets.
type Limit struct {
	resource int
	option   string
	what     string
}

// The limits that a run can meet.
var (
	OpenFiles    = Limit{unix.RLIMIT_NOFILE, "-n", "open files"}
	FileSize     = Limit{unix.RLIMIT_FSIZE, "-f", "bytes in a file"}
	AddressSpace = Limit{unix.RLIMIT_AS, "-v", "bytes of address space"}
	Data         = Limit{unix.RLIMIT_DATA, "-d", "bytes of data"}
	Processes    = Limit{unix.RLIMIT_NPROC, "-u", "processes and threads"}
	CPUSeconds   = Limit{unix.RLIMIT_CPU, "-t", "seconds of CPU time"}
)

// Value returns this process's limit, and whether it has one.
func (l Limit) Value() (value uint64, isSet bool) {
	var limit unix.Rlimit
	err := unix.Getrlimit(l.resource, &limit)
	return limit.Cur, err == nil && limit.Cur != unix.RLIM_INFINITY
}

// advice is empty if the limit is not set.
func (l Limit) advice() string {
	value, isSet := l.Value()
	if !isSet {
		return ""
	}
	return fmt.Sprintf("this machine allows %d %s; raise that with \"ulimit %s\"", value, l.what, l.option)
}

// Advice says why the machine gave an error, and what to do. It is empty if the
// error may be the caller's own doing.
func Advice(errno syscall.Errno) string {
	switch errno {
	case syscall.EMFILE:
		return OpenFiles.advice()
	case syscall.ENFILE:
		return "this machine has too many open files; run fewer at once with --jobs, or raise fs.file-max"
	case syscall.EFBIG:
		if advice := FileSize.advice(); advice != "" {
			return advice + ", as etcd's WAL files begin at 64 MB"
		}
	case syscall.ENOSPC, syscall.EDQUOT:
		return "this machine has no space left for the hosts' files; free some, or use another TMPDIR or --keep directory"
	case syscall.EIO, syscall.EROFS:
		return "this machine's disk fails; use another TMPDIR or --keep directory"
	case syscall.EAGAIN:
		return Processes.advice()
	case syscall.ENOMEM:
		return memoryAdvice()
	}
	return ""
}

func memoryAdvice() string {
	if advice := AddressSpace.advice(); advice != "" {
		return advice + ", best to unlimited, as each etcd maps 10 GB that it does not use"
	}
	if advice := Data.advice(); advice != "" {
		return advice
	}
	return "this machine is out of memory; run fewer at once with --jobs, or give it more"
}

// A Fault is an error of the machine, with the way out.
type Fault struct {
	Err    error
	Advice string
}

func (f *Fault) Error() string { return f.Err.Error() + ": " + f.Advice }
func (f *Fault) Unwrap() error { return f.Err }

// Blame turns the error of a real system call into a [Fault], if it is the machine's.
// It returns any other error, and nil, as it is.
func Blame(err error) error {
	var errno syscall.Errno
	var known *Fault
	if !errors.As(err, &errno) || errors.As(err, &known) || Advice(errno) == "" {
		return err
	}
	return &Fault{err, Advice(errno)}
}

// AdviceIn is [Advice] for what a real Go program printed. It is empty if the
// text shows no trouble with the machine.
func AdviceIn(text string) string {
	signs := []struct {
		words string
		errno syscall.Errno
	}{
		{syscall.ENOSPC.Error(), syscall.ENOSPC},
		{syscall.EDQUOT.Error(), syscall.EDQUOT},
		{syscall.ENFILE.Error(), syscall.ENFILE},
		{syscall.EMFILE.Error(), syscall.EMFILE},
		{syscall.EFBIG.Error(), syscall.EFBIG},
		{syscall.ENOMEM.Error(), syscall.ENOMEM},
		{"out of memory", syscall.ENOMEM},
		{"failed to reserve page summary memory", syscall.ENOMEM},
		{"failed to create new OS thread", syscall.EAGAIN},
	}
	for _, sign := range signs {
		if strings.Contains(text, sign.words) {
			return Advice(sign.errno)
		}
	}
	return ""
}

// AdviceOnKill explains a SIGKILL that etcdsim did not send, to a process that has used so much CPU time.
func AdviceOnKill(used time.Duration) string {
	// The kernel checks the limit at its ticks, and reports a finer time.
	if limit, isSet := CPUSeconds.Value(); isSet && used.Seconds() >= 0.8*float64(limit) {
		return CPUSeconds.advice()
	}
	return "most likely for lack of memory; run fewer at once with --jobs, or give the machine more"
}
