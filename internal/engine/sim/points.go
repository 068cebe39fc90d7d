package sim

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
	"github.com/etcdsim/etcdsim/internal/etcd/points"
)

// armed is the sign of a point's count. While it is set, each hit comes to atPoint.
const armed = math.MinInt64

// A pointSet holds the points of the linked etcd, and the traps at them.
type pointSet struct {
	packages []*sched.Points
	table    points.Table       // nil until it is needed
	traps    map[*int64][]*trap // by the point's count; each slice is replaced, never changed
}

type trap struct {
	engine.Trap
	hits    map[int]int // by process ID
	removed bool
}

func (s *pointSet) load() {
	s.packages = slices.SortedFunc(slices.Values(sched.AllPoints()), func(a, b *sched.Points) int {
		return cmp.Compare(a.Package, b.Package)
	})
	for _, pkg := range s.packages {
		clear(pkg.Hits) // those of package initialisation
	}
}

func (s *pointSet) count(point int) *int64 {
	for _, pkg := range s.packages {
		if point < len(pkg.Hits) {
			return &pkg.Hits[point]
		}
		point -= len(pkg.Hits)
	}
	panic("no such point")
}

// Points returns the points of the linked etcd.
func (e *Engine) Points() points.Table {
	s := &e.points
	if s.table == nil {
		s.table = make(points.Table, 0, len(e.Hits()))
		for _, pkg := range s.packages {
			s.table = s.table.Add(pkg.Package, pkg.Table)
		}
		s.table.SetNames()
	}
	return s.table
}

// Hits returns how often each point was reached.
func (e *Engine) Hits() (hits []int64) {
	for _, pkg := range e.points.packages {
		for _, n := range pkg.Hits {
			hits = append(hits, n&^armed)
		}
	}
	return hits
}

// SetTrap arms a point.
func (e *Engine) SetTrap(spec engine.Trap) (remove func()) {
	s, t := &e.points, &trap{Trap: spec, hits: map[int]int{}}
	if s.traps == nil {
		s.traps = map[*int64][]*trap{}
	}
	count := s.count(spec.Point)
	s.traps[count] = append(slices.Clone(s.traps[count]), t)
	*count |= armed
	return func() {
		t.removed = true
		s.traps[count] = slices.DeleteFunc(slices.Clone(s.traps[count]), func(other *trap) bool { return other == t })
		if len(s.traps[count]) == 0 {
			*count &^= armed
		}
	}
}

// atPoint runs at each hit of an armed point. Unless a trap springs, it must do nothing that the
// run could notice: no channel, clock, timer or random number, and no walk over a map.
func (e *Engine) atPoint(count *int64) {
	current := sched.Current()
	if current == nil || current.Guest == nil {
		return
	}
	p := current.Guest.(guest).p
	for _, t := range e.points.traps[count] {
		if t.removed || p.ending || t.Host != p.host.name || t.Programs != nil && !slices.Contains(t.Programs, p.spec.Program) {
			continue
		}
		t.hits[p.pid]++
		if t.hits[p.pid] >= t.Hit && !sched.HoldsSharedLock() && mayStopHere() {
			p.spring(t)
		}
	}
}

func (p *process) spring(t *trap) {
	e := p.host.engine
	p.act() // a process that is being paused springs the trap when it goes on
	if t.removed {
		return
	}
	var hold engine.Hold
	e.outside(func() { hold = t.Spring(p, p.spec.Program) })
	if hold.Yield {
		runtime.Gosched()
	}
	if hold.For > 0 {
		timer := time.NewTimer(hold.For)
		select {
		case <-timer.C:
		case <-hold.Release:
			timer.Stop()
		}
	}
	p.act()
	if hold.Then != nil {
		e.outside(hold.Then)
		p.act()
	}
}
