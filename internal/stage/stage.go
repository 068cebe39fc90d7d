// Package stage is the main function of a world's process: it takes one request,
// plays it on an engine, and reports. It does not know which engine that is.
package stage

import (
	"encoding/json"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/script"
	"github.com/etcdsim/etcdsim/internal/wire"
	"github.com/etcdsim/etcdsim/reports"
)

// Serve does not return. The current directory is the work directory.
func Serve(boot func(wire.Request) (engine.Engine, error)) {
	var req wire.Request
	if err := json.NewDecoder(os.Stdin).Decode(&req); err != nil {
		fmt.Fprintln(os.Stderr, "this program is for etcdsim to start:", err)
		os.Exit(2)
	}
	syscall.CloseOnExec(wire.FrameFD)
	s := &stage{req: req, out: wire.NewWriter(os.NewFile(wire.FrameFD, "frames")), began: time.Now()}
	eng, err := boot(req)
	if err != nil {
		s.finish(fault(err))
	}
	s.engine = eng
	go s.keepTime()
	s.finish(s.play())
}

type stage struct {
	req    wire.Request
	out    *wire.Writer
	began  time.Time
	engine engine.Engine
}

func fault(err error) wire.Reply {
	return wire.Reply{Outcome: reports.Outcome{Status: reports.Error, Message: err.Error()}}
}

func (s *stage) emit(event reports.Event) {
	event.At = time.Since(s.began)
	s.out.Event(event)
}

func (s *stage) play() wire.Reply {
	scenario, err := script.Parse("scenario", s.req.Source)
	if err != nil {
		return fault(err)
	}
	w, err := world.New(world.Config{Engine: s.engine, Dir: ".", Seed: s.req.Seed, Emit: s.emit})
	if err != nil {
		return fault(err)
	}
	report := scenario.Run(w, script.RunOptions{Engine: s.engine.Kind(), Etcd: s.req.Etcd, Update: s.req.Update, Emit: s.emit})
	return wire.Reply{Outcome: report.Outcome, Tables: report.Tables}
}

// keepTime feeds the runner's watchdog, and ends a world that has run for too long.
func (s *stage) keepTime() {
	for range time.Tick(time.Second) {
		elapsed := time.Since(s.began)
		if s.out.Tick(elapsed) != nil {
			os.Exit(2) // the runner is gone
		}
		if elapsed > s.req.TimeLimit {
			s.finish(wire.Reply{Outcome: reports.Outcome{Status: reports.Error, BadInput: true, Message: fmt.Sprintf(
				"the scenario was still running after %v of its own time; shorten it, or raise the time limit", s.req.TimeLimit)}})
		}
	}
}

// finish leaves the processes as they are: they end with this one, on either engine.
func (s *stage) finish(reply wire.Reply) {
	if traced, ok := s.engine.(interface{ Trace() string }); ok {
		reply.Trace = traced.Trace()
	}
	if s.out.Reply(time.Since(s.began), reply) != nil {
		os.Exit(2)
	}
	os.Exit(0)
}
