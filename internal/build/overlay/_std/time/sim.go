package time

import (
	"runtime"
	"unsafe"
)

// AfterFunc runs f in the process that set the timer.
func AfterFunc(d Duration, f func()) *Timer {
	p := runtime.SimCurrent()
	t := stdAfterFunc(d, func() {
		runtime.SimEnter(p)
		f()
	})
	runtime.SimOwnTimer(unsafe.Pointer(t))
	return t
}
