package stage

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/wire"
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
		p.finish(judge(t, errors.Join(p.world.Err(), err)))
	}()
	scenario(p.world)
	if !t.Failed() {
		err = p.world.Settle()
	}
}

func judge(t Test, err error) wire.Reply {
	reply := wire.Reply{Outcome: reports.Outcome{Status: reports.Fail}}
	switch {
	case errors.Is(err, world.ErrHarness):
		reply.Outcome.Status = reports.Error
	case errors.Is(err, world.ErrBadScenario):
		reply.Outcome.Status, reply.Outcome.BadInput = reports.Error, true
	case err != nil || t.Failed():
	case t.Skipped():
		reply.Outcome.Status = reports.Skip
	default:
		reply.Outcome.Status = reports.Pass
	}
	if err != nil {
		reply.Outcome.Message = err.Error()
	}
	var placed interface{ Place() (string, int) }
	if errors.As(err, &placed) {
		reply.File, reply.Outcome.Line = placed.Place()
	}
	return reply
}
