package time

import "runtime"

// AfterFunc runs f in the process that set the timer.
func AfterFunc(d Duration, f func()) *Timer {
	p := runtime.SimCurrent()
	return stdAfterFunc(d, func() {
		runtime.SimEnter(p)
		f()
	})
}
