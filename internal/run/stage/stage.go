// Package stage is the main function of a world's process: it takes one request,
// plays it on an engine, and reports. It does not know which engine that is.
package stage

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/points"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/wire"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// A Stage is what a world's process offers. Its methods do not return.
type Stage struct {
	// Boot is called in the work directory.
	Boot    func(wire.Request) (engine.Engine, error)
	Dialect script.Dialect
	// Prepare, if set, gets the world before the scenario does.
	Prepare func(*world.World)
}

// PlayScript plays the scenario file of the request.
func (s Stage) PlayScript() {
	p := s.open()
	scenario, err := p.dialect.Parse("scenario", p.req.Source)
	p.must(err)
	var step atomic.Pointer[reports.Event]
	emit := func(event reports.Event) {
		if event.Kind == reports.KindStep {
			step.Store(new(event))
		}
		p.emit(event)
	}
	// A user's command or oracle that calls World.Must ends this goroutine.
	defer func() {
		if v := recover(); v != nil {
			panic(v)
		}
		var reply wire.Reply
		err := cmp.Or(p.ending(), errors.New("the command ended its goroutine"))
		reply.Outcome, reply.Causes = outcome.Of(err, "")
		if skips(err) {
			reply.Outcome.Status, reply.Outcome.BadInput = reports.Skip, false
		}
		if last := step.Load(); last != nil {
			reply.Outcome.Line, reply.Outcome.Command = last.Line, last.Text
		}
		p.finish(reply)
	}()
	report := scenario.Run(p.world, script.RunOptions{Engine: p.engine.Kind(), Etcd: p.req.Etcd, Update: p.req.Update, Chooser: p.chooser, Emit: emit})
	p.finish(wire.Reply{Outcome: report.Outcome, Causes: report.Causes, Tables: report.Tables})
}

// A simulator is what only the simulated engine can do for a stage.
type simulator interface {
	OnMachineFault(end func(error))
	OnNeed(end func(engine.Need))
	Trace() (hash string, packets uint64)
	Finish() (profiles []string)
}

// A play is one run on a stage.
type play struct {
	req     wire.Request
	dialect script.Dialect
	out     *wire.Writer
	began   time.Time
	engine  engine.Engine
	world   *world.World
	chooser *schedule.Chooser
}

func (s Stage) open() *play {
	syscall.CloseOnExec(wire.FrameFD)
	syscall.Umask(0o022)
	p := &play{out: wire.NewWriter(os.NewFile(wire.FrameFD, "frames")), began: time.Now()}
	if err := json.NewDecoder(os.Stdin).Decode(&p.req); err != nil {
		fmt.Fprintln(os.Stderr, "this program is for etcdsim to start:", err)
		os.Exit(2)
	}
	if p.req.Dir != "" {
		p.must(os.Chdir(p.req.Dir))
	}
	eng, err := s.Boot(p.req)
	p.must(err)
	p.engine = eng
	p.dialect = s.Dialect.WithPrograms(slices.Sorted(maps.Keys(p.req.Lockstep.Programs))...)
	p.dialect.Open = p.req.Open
	if simulated, ok := eng.(simulator); ok {
		simulated.OnMachineFault(p.must)
		simulated.OnNeed(func(need engine.Need) { p.finish(wire.Reply{Need: &need}) })
	}
	if trapper, ok := eng.(engine.Trapper); ok && p.req.ListPoints {
		p.finish(wire.Reply{Points: trapper.Points("")})
	}
	given := cmp.Or(p.req.Choices, &schedule.Schedule{})
	given.Seed = p.req.Seed
	p.chooser = schedule.NewChooser(*given)
	p.world, err = world.New(world.Config{Engine: eng, Dir: ".", Seed: p.req.Seed, Chooser: p.chooser, Programs: p.dialect.Programs, Emit: p.emit})
	p.must(err)
	go p.keepTime()
	if s.Prepare != nil {
		s.Prepare(p.world)
	}
	return p
}

func (p *play) must(err error) {
	if err != nil {
		p.finish(wire.Reply{Outcome: reports.Outcome{Status: reports.Error, Message: err.Error()}})
	}
}

func (p *play) emit(event reports.Event) {
	event.At = time.Since(p.began)
	p.out.Event(event)
}

// keepTime feeds the runner's watchdog, and ends a world that has run for too long.
func (p *play) keepTime() {
	for range time.Tick(time.Second) {
		elapsed := time.Since(p.began)
		if p.out.Tick(elapsed) != nil {
			os.Exit(2) // the runner is gone
		}
		if p.req.Until != nil {
			p.endIfShown(*p.req.Until)
		}
		if elapsed > p.req.TimeLimit {
			p.finish(wire.Reply{Outcome: reports.Outcome{Status: reports.Error, BadInput: true, Message: fmt.Sprintf(
				"the scenario was still running after %v of its own time; shorten it, or raise the time limit", p.req.TimeLimit)}})
		}
	}
}

// endIfShown never waits, so a run that it does not end keeps its trace.
func (p *play) endIfShown(want outcome.Cause) {
	noticed := errors.Join(p.world.Noticed()...)
	for _, failure := range outcome.Split(noticed) {
		if got, _ := outcome.CauseOf(failure); got.Kind == want.Kind && got.Subject == want.Subject {
			reply := wire.Reply{CutShort: true}
			reply.Outcome, reply.Causes = outcome.Of(noticed, "")
			p.finish(reply)
		}
	}
}

// finish leaves the processes as they are: they end with this one, on either engine.
func (p *play) finish(reply wire.Reply) {
	if simulated, ok := p.engine.(simulator); ok {
		reply.Trace, reply.Packets = simulated.Trace()
		reply.Profiles = simulated.Finish()
	}
	if trapper, ok := p.engine.(engine.Trapper); ok && p.req.Coverage {
		reply.Counts = points.CountsOf(trapper.Hits())
	}
	if p.req.Choices != nil && p.chooser != nil {
		reply.Choices = new(p.chooser.Made())
	}
	if p.out.Reply(time.Since(p.began), reply) != nil {
		os.Exit(2)
	}
	os.Exit(0)
}
