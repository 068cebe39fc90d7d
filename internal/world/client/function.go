package client

import (
	"io"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// testProgram is what a test's own code is called on a host.
const testProgram = "test"

// Do runs f as a process on a host, and waits for it. What it prints goes to out too. It reports
// whether f ended its goroutine, as t.Fatal does.
func (r *Runner) Do(host string, f func(), out io.Writer) (quit bool, err error) {
	s, err := r.functionHost(host)
	if err != nil {
		return false, err
	}
	main := func() {
		over := make(chan struct{})
		go func() {
			returned := false
			defer func() {
				if v := recover(); v != nil {
					panic(v)
				}
				quit = !returned
				close(over)
			}()
			f()
			returned = true
		}()
		<-over
	}
	var stderr strings.Builder
	process, err := s.Host.StartCommand(engine.Spec{Program: testProgram, Main: main, Output: func(stream engine.Stream, line []byte) {
		switch {
		case !s.Host.Record(testProgram, line):
		case stream == engine.Stdout:
			_, _ = out.Write(line) // a test's output is for people
		default:
			stderr.Write(line)
		}
	}})
	if err != nil {
		return false, err
	}
	cause := outcome.Cause{Kind: outcome.CommandFailed, Subject: testProgram}
	switch exit, err := process.Wait(); {
	case err != nil:
		return false, err
	case exit.Signal != "":
		return false, cause.Failf("the function on %s was %s", host, exit.Signal)
	case exit.Code != 0:
		cause.Quote = exit.Panic
		return false, cause.Failf("the function on %s exited with code %d:\n%s", host, exit.Code, excerpt(stderr.String()))
	}
	return quit, nil
}
