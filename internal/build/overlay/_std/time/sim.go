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
