package world

import "runtime"

// Must ends a Go scenario at the caller's line unless err is nil. Unlike t.Fatal,
// it keeps a bad scenario and a fault of the harness apart from a failure.
func (w *World) Must(err error) {
	if err == nil {
		return
	}
	_, file, line, _ := runtime.Caller(1)
	w.breakDown(&placedError{classify(err), file, line})
	runtime.Goexit()
}

// A placedError knows the line of Go at which it ended a scenario.
type placedError struct {
	error
	file string
	line int
}

func (e *placedError) Unwrap() error                  { return e.error }
func (e *placedError) Place() (file string, line int) { return e.file, e.line }
