package sim

import (
	"runtime"
	"slices"
	"strings"
)

const (
	ownModule  = "github.com/etcdsim/etcdsim/"
	ownPackage = ownModule + "internal/engine/sim"
)

// mayPreempt is asked when a goroutine has done much work without letting time pass.
func (e *Engine) mayPreempt(work int64) bool {
	if !mayStopHere() {
		return false
	}
	e.collector.nanos += uint64(work)
	if e.collector.due() { // a spinner may leave much garbage before the collector next looks
		e.outside(func() { go e.collector.collect() })
	}
	return true
}

// mayStopHere reports whether the calling goroutine may be held for a while in the code that called
// this package. It may not in etcdsim's own code, nor under anything that others need it to leave.
func mayStopHere() bool {
	var pcs [64]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	frame, more := frames.Next()
	for more && strings.HasPrefix(frame.Function, ownPackage+".") {
		frame, more = frames.Next()
	}
	for innermost := true; more; frame, more = frames.Next() {
		own := strings.HasPrefix(frame.Function, ownModule+"internal/") && !strings.HasSuffix(frame.File, "_test.go")
		if own && innermost || mustFinish(frame.Function) {
			return false
		}
		root, _, nested := strings.Cut(frame.Function, "/")
		standard := !nested || !strings.Contains(root, ".")
		innermost = innermost && standard
	}
	return true
}

// mustFinish reports whether a function belongs to the simulator, or to a library whose
// locks are shared by all processes though they are no package variables.
func mustFinish(function string) bool {
	return slices.ContainsFunc([]string{
		ownPackage + ".", ownPackage + "/sim", "log.", "expvar.", "go.uber.org/zap",
		"github.com/prometheus/client_golang/prometheus.", "google.golang.org/grpc/internal/channelz.",
	}, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}
