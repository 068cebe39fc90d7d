package supervise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/points"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// At is the cue for a point in etcd's code.
type At struct {
	Point string // as [points.Table.Find] takes it
	Hit   int    // which hit from now on, counted from 1 in each process; zero is the first too
}

func (a At) missed() string {
	if a.Hit > 1 {
		return fmt.Sprintf("did not reach %s %d times in one process", a.Point, a.Hit)
	}
	return "did not reach " + a.Point
}

// Points returns the points of the engine's etcd, and how often each was reached so far.
// Both are empty if the engine has none.
func (sv *Supervisor) Points() (points.Table, []int64) {
	trapper, ok := sv.Engine.(engine.Trapper)
	if !ok {
		return nil, nil
	}
	return trapper.Points(""), trapper.Hits()
}

// findPoint looks in the host's etcd, and then in the engine's, to which the host may be upgraded.
func (h *Host) findPoint(trapper engine.Trapper, name string) (points.Point, error) {
	point, err := trapper.FindPoint(h.chosenVersion(), name)
	if err != nil {
		if point, err := trapper.FindPoint("", name); err == nil {
			return point, nil
		}
	}
	return point, err
}

// A catch is a process whose goroutine is at an armed point.
type catch struct {
	engine.Process
	sv      *Supervisor
	host    *Host
	program string
	point   points.Point
}

// setTrap arms a point in the named program. A host's name stands for its member or, at a point
// of the client, for every process. spring is under the rules of [Observer], and may signal.
func (sv *Supervisor) setTrap(name string, at At, spring func(catch) engine.Hold) (remove func(), err error) {
	trapper, ok := sv.Engine.(engine.Trapper)
	if !ok {
		return nil, outcome.Unsupported(fmt.Errorf("stopping at a point: %w; run with --engine sim", engine.ErrUnsupported))
	}
	s, err := sv.Service(name)
	if err != nil {
		return nil, err
	}
	if at.Hit < 0 {
		return nil, outcome.Badf("there is no hit %d; they count from 1", at.Hit)
	}
	point, err := s.Host.findPoint(trapper, at.Point)
	if err != nil {
		return nil, outcome.Badf("%v", err)
	}
	trap := engine.Trap{Host: s.Host.Name, Point: point.Name, Hit: at.Hit}
	if strings.Contains(name, "/") {
		program, _ := s.command()
		trap.Programs = []string{program}
	} else if !point.InClient() {
		trap.Programs = append(slices.Clone(sv.programs), engine.Etcd) // any of the user's may embed etcd
	}
	trap.Spring = func(p engine.Process, program string) engine.Hold {
		return spring(catch{p, sv, s.Host, program, point})
	}
	return trapper.SetTrap(trap), nil
}

// run returns nil for the process of a command.
func (c catch) run() *Run {
	c.sv.mu.Lock()
	defer c.sv.mu.Unlock()
	for _, s := range c.host.services {
		if s.live() && s.latest.runs(c.Process) {
			return s.latest
		}
	}
	return nil
}

// report emits the event of a point that fires. what completes "etcd ...".
func (c catch) report(what string) {
	text := fmt.Sprintf("%s at %s (%s)", what, c.point.Name, c.point.Place())
	c.sv.Emit(reports.Event{Kind: reports.KindPoint, Host: c.host.Name, Program: c.program, Text: text})
}

// waitAt makes w end when a process reaches its point.
func (sv *Supervisor) waitAt(name string, at At, w *Wait) (err error) {
	w.disarm, err = sv.setTrap(name, at, func(c catch) engine.Hold {
		w.take()
		c.report("stops")
		c.Signal(engine.Stop)
		if r := c.run(); r != nil {
			w.reached <- r.release
		} else {
			w.reached <- func() { c.Signal(engine.Continue) }
		}
		return engine.Hold{}
	})
	return err
}
