package lockstep

import (
	"fmt"
	"iter"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// What follows is the same for a process inside the world and for a guest.

// WriteWork is about how many nanoseconds a real process needs to log a line.
const WriteWork = 4000

// HopelessMapping is a size that a real host refuses too.
const HopelessMapping = 1 << 46

// Armed is the sign of a point's count. While it is set, each hit calls the simulator.
const Armed = math.MinInt64

// ProgramDir is where a host's programs seem to be installed.
const ProgramDir = "/usr/local/bin"

// An Env is a process's variables, each as KEY=VALUE.
type Env []string

// Environ returns a copy.
func (e *Env) Environ() []string { return slices.Clone(*e) }

// Clearenv drops all.
func (e *Env) Clearenv() { *e = nil }

// Getenv returns the first value of key.
func (e *Env) Getenv(key string) (string, bool) {
	for _, kv := range *e {
		if k, v, _ := strings.Cut(kv, "="); k == key {
			return v, true
		}
	}
	return "", false
}

// Setenv sets or replaces a variable.
func (e *Env) Setenv(key, value string) {
	e.Unsetenv(key)
	*e = append(*e, key+"="+value)
}

// Unsetenv drops a variable.
func (e *Env) Unsetenv(key string) {
	*e = slices.DeleteFunc(*e, func(kv string) bool { return strings.HasPrefix(kv, key+"=") })
}

// SignalBytes returns the number of each signal.
func SignalBytes(signals []os.Signal) (numbers []byte) {
	for _, sig := range signals {
		number, _ := sig.(syscall.Signal) // one of another type never comes
		numbers = append(numbers, byte(number))
	}
	return numbers
}

// Signals undoes SignalBytes.
func (m Message) Signals() (signals []os.Signal) {
	for _, number := range m.Data {
		signals = append(signals, syscall.Signal(number))
	}
	return signals
}

// stack yields the calling goroutine's frames, innermost first.
func stack() iter.Seq[runtime.Frame] {
	pcs := make([]uintptr, 54)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
	return func(yield func(runtime.Frame) bool) {
		for more := true; more; {
			var frame runtime.Frame
			if frame, more = frames.Next(); !yield(frame) {
				return
			}
		}
	}
}

// isOwn reports whether a function is the simulator's, in a world or in a user's program.
func isOwn(function string) bool {
	return strings.Contains(function, "etcdsim/internal/engine/sim") || strings.HasPrefix(function, "etcdsim/lockstep.")
}

// A Crash is what the Go runtime prints as it ends a process.
type Crash string

// Overflow is the crash of a stack that may grow no more.
const Overflow Crash = "fatal error: stack overflow\n"

// CrashOf describes a fatal error of the calling goroutine or, if that is empty, a panic.
// Its stack has no addresses or goroutine numbers.
func CrashOf[Value any](fatal string, panicked Value) Crash {
	var text strings.Builder
	if fatal != "" {
		text.WriteString("fatal error: " + fatal)
	} else {
		fmt.Fprint(&text, "panic: ", panicked)
	}
	text.WriteString("\n\ngoroutine [running]:\n")
	for frame := range stack() {
		if !strings.HasPrefix(frame.Function, "runtime.") && !isOwn(frame.Function) {
			fmt.Fprintf(&text, "%s(...)\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
		}
	}
	return Crash(text.String())
}

// FirstLine returns a text such as "panic: boom".
func (c Crash) FirstLine() string {
	first, _, _ := strings.Cut(string(c), "\n")
	return first
}

// Refusals tell a program's user of the system calls that it was refused, as its own errors may not.
type Refusals struct{ told []string }

// Note returns a line about the call that the calling goroutine is in, unless it has done so before.
func (r *Refusals) Note() (line string) {
	var call, caller string
	for frame := range stack() {
		name := frame.Function[strings.LastIndexByte(frame.Function, '/')+1:]
		pkg, _, _ := strings.Cut(name, ".")
		if isSystem := slices.Contains([]string{"syscall", "unix", "os", "net", "poll", "time"}, pkg); isSystem {
			call = name
		} else if call != "" {
			caller = name
			break
		}
	}
	if slices.Contains(r.told, call) {
		return ""
	}
	r.told = append(r.told, call)
	return fmt.Sprintf("etcdsim: %s calls %s, which needs a system call that a simulated host refuses\n", caller, call)
}
