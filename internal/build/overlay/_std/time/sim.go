package time

import (
	"runtime"
	"unsafe"
)

// AfterFunc runs f in the process that set the timer.
func AfterFunc(d Duration, f func()) *Timer {
	p, work := runtime.SimCurrent(), runtime.SimWorkSoFar()
	t := stdAfterFunc(d, func() {
		runtime.SimEnter(p)
		runtime.SimCarryOn(work)
		f()
	})
	runtime.SimOwnTimer(unsafe.Pointer(t))
	return t
}

// Since is never zero in a process, although computing takes no time.
func Since(t Time) Duration {
	d := stdSince(t)
	if d == 0 && runtime.SimGuest() != nil {
		return Nanosecond
	}
	return d
}
