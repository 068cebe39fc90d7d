package stage

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/run/wire"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// A Test is the state of the Go test that a scenario belongs to.
type Test interface {
	Failed() bool
	Skipped() bool
}

// PlayFunc plays a scenario in Go. It must be called on the test's own goroutine,
// so that the scenario can use the test as usual.
func (s Stage) PlayFunc(t Test, scenario func(*world.World)) {
	p := s.open()
	var err error
	// t.Fatal and World.Must end the goroutine.
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("the scenario panicked: %v\n%s", v, debug.Stack())
		}
		p.finish(judge(t, errors.Join(p.ending(), err)))
	}()
	scenario(p.world)
	if !t.Failed() {
		err = p.world.Settle()
	}
	if !t.Failed() && err == nil {
		err = p.world.Finish()
	}
}

// ending returns the world's error. A call that would skip the scenario hides no panic or breach.
func (p *play) ending() error {
	err := p.world.Err()
	if skips(err) {
		return cmp.Or(append(p.world.Unasked(), err)...)
	}
	return err
}

// skips reports whether err is that of a call which the engine cannot meet, and no more.
func skips(err error) bool {
	return outcome.IsUnsupported(err) && !errors.Is(err, outcome.ErrHarness) && !errors.Is(err, outcome.ErrFailed)
}

func judge(t Test, err error) wire.Reply {
	var reply wire.Reply
	var placed interface{ Place() (string, int) }
	var line int
	if errors.As(err, &placed) {
		reply.File, line = placed.Place()
	}
	switch {
	case skips(err):
		reply.Outcome = reports.Outcome{Status: reports.Skip, Line: line, Message: err.Error()}
		if t.Failed() {
			reply.Outcome.Status = reports.Fail
		}
	case err != nil:
		reply.Outcome, reply.Causes = outcome.Of(err, fmt.Sprint(filepath.Base(reply.File), ":", line))
		reply.Outcome.Line = line
	case t.Failed():
		reply.Outcome.Status = reports.Fail
	case t.Skipped():
		reply.Outcome.Status = reports.Skip
	default:
		reply.Outcome.Status = reports.Pass
	}
	return reply
}
