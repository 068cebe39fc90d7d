package sim

import (
	"runtime"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
)

// A pointSet holds the points of the linked etcd, and the traps of all.
type pointSet struct {
	packages []*sched.Points
	catalogs map[string]*catalog // by the binary's path; "" for the linked etcd
	traps    map[*int64][]*trap  // by the point's count; each slice is replaced, never changed
	all      []*trap
	lastID   int64
	charged  bool // some host has a slow processor, so every point is armed
}

type trap struct {
	engine.Trap
	id      int64
	hits    map[int]int // by process ID
	removed bool
}

func (t *trap) catches(p *process) bool {
	return !t.removed && !p.ending && t.Host == p.host.name && (t.Programs == nil || slices.Contains(t.Programs, p.spec.Program))
}

func (s *pointSet) load() {
	s.packages, s.catalogs, s.traps = sortPackages(sched.AllPoints()), map[string]*catalog{}, map[*int64][]*trap{}
	for _, pkg := range s.packages {
		clear(pkg.Hits) // those of package initialisation
	}
}

func (s *pointSet) setCharged(charged bool) {
	if charged != s.charged {
		s.charged = charged
		for _, pkg := range s.packages {
			lockstep.ArmAll(pkg.Hits, func(count *int64) bool { return charged || len(s.traps[count]) > 0 })
		}
	}
}

// countOf returns that of a point in the linked etcd, or one that is never hit.
func (e *Engine) countOf(name string) *int64 {
	pkg, index, ok := e.catalogFor("").place(name)
	if !ok {
		return new(int64)
	}
	at := slices.IndexFunc(e.points.packages, func(p *sched.Points) bool { return p.Package == pkg })
	return &e.points.packages[at].Hits[index]
}

// SetTrap arms a point.
func (e *Engine) SetTrap(spec engine.Trap) (remove func()) {
	s, count := &e.points, e.countOf(spec.Point)
	s.lastID++
	t := &trap{Trap: spec, id: s.lastID, hits: map[int]int{}}
	s.all, s.traps[count] = append(s.all, t), append(slices.Clone(s.traps[count]), t)
	*count |= lockstep.Armed
	for _, r := range e.remotes() {
		r.arm(t)
	}
	return func() {
		t.removed = true
		isThis := func(other *trap) bool { return other == t }
		s.all, s.traps[count] = slices.DeleteFunc(s.all, isThis), slices.DeleteFunc(slices.Clone(s.traps[count]), isThis)
		if len(s.traps[count]) == 0 && !s.charged {
			*count &^= lockstep.Armed
		}
		for _, r := range e.remotes() {
			r.Queue(lockstep.Message{Op: lockstep.Disarm, ID: t.id})
		}
	}
}

// arm passes a trap on to a guest with its next turn. Only a world's binary has points.
func (r *remote) arm(t *trap) {
	if r.build.Release == "" || !t.catches(r.p) {
		return
	}
	if pkg, index, ok := r.p.host.engine.catalogOf(r.build).place(t.Point); ok {
		r.Queue(lockstep.Message{Op: lockstep.Arm, ID: t.id, Words: []string{pkg}, Ints: [4]int64{int64(index), int64(t.Hit)}})
	}
}

// spring does nothing if the trap was removed while the guest ran.
func (r *remote) spring(id int64) {
	all := r.p.host.engine.points.all
	if i := slices.IndexFunc(all, func(t *trap) bool { return t.id == id }); i >= 0 {
		r.p.spring(all[i])
	}
}

// atPoint runs at each hit of an armed point. Unless a trap springs or the processor is slow, it must
// do nothing that the run could notice: no channel, clock, timer or random number, and no walk over a map.
func (e *Engine) atPoint(count *int64) {
	current := sched.Current()
	if current == nil || current.Guest == nil {
		return
	}
	p := current.Guest.(guest).p
	if p.processor.Charge() && !sched.HoldsSharedLock() && mayStopHere() {
		p.processor.Pay()
	}
	for _, t := range e.points.traps[count] {
		if !t.catches(p) {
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
