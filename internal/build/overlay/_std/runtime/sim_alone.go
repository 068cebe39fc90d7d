package runtime

import (
	"internal/abi"
	"internal/stringslite"
	"unsafe"
)

// simAlone says that this OS process is one simulated process, whose clock a world moves.
var simAlone bool

// SimRunAlone leaves the clock to SimSetClock. It also turns off finalizers, which belong to no process.
func SimRunAlone() { simAlone = true }

// SimClock returns the monotonic clock.
func SimClock() int64 { return faketime }

// SimSetClock moves the monotonic clock. Timers that are due fire when the caller next waits.
func SimSetClock(now int64) { faketime = now }

// SimNextTimer returns when the next timer fires, or zero if there is none.
func SimNextTimer() (when int64) {
	systemstack(func() {
		timers := &getg().m.p.ptr().timers
		timers.lock()
		timers.adjust(faketime, true) // drops those that were stopped
		timers.unlock()
		when = timers.wakeTime()
	})
	return when
}

// simEarly lists packages between commas, with all that they import. The linker sets it.
var simEarly string

// simInitEarly initialises those packages first, so that one of them can
// turn the OS process into a simulated one before any other code runs.
func simInitEarly() {
	for _, task := range firstmoduledata.inittasks {
		first := add(unsafe.Pointer(task), 8)
		pkg := funcpkgpath(findfunc(abi.FuncPCABIInternal(*(*func())(unsafe.Pointer(&first)))))
		if stringslite.Index(simEarly, ","+pkg+",") >= 0 {
			doInit1(task)
		}
	}
}

// SimMainStarts is called once all packages are initialised.
var SimMainStarts = func() {}

// simExit ends the calling goroutine's process, if it is a simulated one.
func simExit(code int) {
	if g, ok := SimGuest().(interface{ Exit(code int) }); ok {
		g.Exit(code)
	}
}

// A SimCover holds the counters that "go tool cover" has put into one file.
type SimCover struct {
	File       string
	Count, Pos []uint32
	NumStmt    []uint16
}

// SimAllCover is added to as packages are initialised.
var SimAllCover []SimCover
