package sim

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
)

// crash ends the calling process as the Go runtime would end a real one.
func crash(fatal string, panicked any) {
	message := "fatal error: " + fatal
	if fatal == "" {
		message = fmt.Sprint("panic: ", panicked)
	}
	die(message, "\n\ngoroutine [running]:\n"+callers())
}

func overflow() { die("fatal error: stack overflow", "\n") }

func die(message, stack string) {
	p := sched.Current().Guest.(guest).p
	p.write(engine.Stderr, []byte(message+stack))
	first, _, _ := strings.Cut(message, "\n")
	p.quit(engine.Exit{Code: 2, Panic: first})
}

// callers is a stack trace without addresses or goroutine numbers.
func callers() string {
	pcs := make([]uintptr, 50)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)])
	var text strings.Builder
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.Contains(frame.Function, "etcdsim/internal/engine/sim") {
			fmt.Fprintf(&text, "%s(...)\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
		}
	}
	return text.String()
}
