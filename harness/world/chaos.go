package world

import (
	"cmp"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
)

const defaultChaos = 30 * time.Second

// Anytime is like [World.After], at a moment up to within from now that the seed picks.
func (w *World) Anytime(within time.Duration, label string, f func() error) error {
	if within < 0 {
		return badf("cannot wait for %v; want a duration of zero or more", within)
	}
	return w.After(w.book.Delay(time.Since(w.began), within), label, f)
}

// ChaosOptions bound what [World.Chaos] does.
type ChaosOptions struct {
	For   time.Duration // no step begins later than this; 30 s by default
	Kinds []faults.Kind // [faults.DefaultKinds] if empty
	// Background schedules the faults and their ends as concurrent steps, and
	// returns at once. It rules out the kinds that change the member table.
	Background bool
}

// Chaos turns on the oracles, and takes steps that the seed picks. Then it ends
// every fault and starts every member that is down. It may leave members of its
// own in the cluster, and flags such as --snapshot-count on the others.
func (w *World) Chaos(opts ChaosOptions) error {
	if len(opts.Kinds) == 0 {
		opts.Kinds = faults.DefaultKinds()
	}
	for _, kind := range opts.Kinds {
		if !slices.Contains(faults.Kinds(), kind) {
			return badf("unknown kind of fault %q; want one of %v", kind, faults.Kinds())
		} else if opts.Background && !slices.Contains(faults.DefaultKinds(), kind) {
			return badf("%s waits for etcd's answers, so it cannot run in the background; give it a chaos of its own", kind)
		}
	}
	if opts.For < 0 {
		return badf("chaos cannot last for %v; want a duration above zero", opts.For)
	}
	o := &operator{world: w, background: opts.Background}
	o.plan, o.record = w.book.Plan(cmp.Or(opts.For, defaultChaos), opts.Kinds)
	o.do(order{"oracles", w.Oracles})
	if o.survey(); len(o.seats) == 0 {
		return badf("there is no member for chaos to act on; make some with \"cluster\"")
	}
	o.prepare()
	for _, step := range o.plan.Steps {
		// Healing goes ahead after a panic, so that the lines pass on an etcd that lacks the bug.
		if o.err != nil || o.lost || o.elapsed()+step.Pause > o.plan.For || w.mishap() != nil {
			break
		}
		o.record.Reached(step)
		if o.sleep(step.Pause); step.Act.IsFault() {
			o.strike(step)
		} else if o.operate(step) {
			o.record.Fired(step.Act)
		}
	}
	if !o.background {
		o.finish()
	}
	return o.err
}

// An operator performs a plan. It reaches the cluster only through orders, and
// decides by their outcomes and by what the world knows without asking etcd. So
// the text of its orders, as a script, makes the very same run.
type operator struct {
	world  *World
	plan   schedule.Plan
	record *schedule.Record

	background bool
	offset     time.Duration // in the background: where in the plan it is

	began   time.Time
	horizon time.Time // by when every concurrent order has begun
	seats   []*seat
	flags   []string // those of the plan that this etcd has
	lost    bool     // it does not know who the members are
	err     error
}

// A seat is a host whose etcd is, was or will be a member.
type seat struct {
	service *service
	name    string
	tag     uint32 // for [schedule.Rank]
	own     bool   // the operator made the host
	learner bool
	fresh   bool // it was not yet seen to serve, so it may still need --initial-cluster
	held    bool // it was added, and waits for its first start
	gone    bool // it is not in the table
}

// survey finds the members: those of the table, or else the hosts that are set up to form one.
func (o *operator) survey() {
	w := o.world
	o.began = time.Now()
	table := w.judge.model.table()
	for i, name := range w.Hosts() {
		s, err := w.service(name)
		if err != nil {
			continue
		}
		cfg := w.settingsOf(s)
		row, listed := w.rowOf(s, table)
		configured := slices.ContainsFunc([]string{"initial-cluster", "discovery-srv", "discovery", "discovery-endpoints"},
			func(flag string) bool { return cfg.get(flag) != "" })
		if listed && (configured || o.hasRun(s)) || table == nil && (configured || w.liveRun(s) != nil) {
			o.seats = append(o.seats, &seat{service: s, name: name, tag: uint32(i), learner: row.Learner, fresh: len(row.ClientURLs) == 0})
		}
	}
}

func (o *operator) hasRun(s *service) bool {
	o.world.mu.Lock()
	defer o.world.mu.Unlock()
	return s.latest != nil
}

// prepare varies etcd's settings, and schedules the members that never ran.
func (o *operator) prepare() {
	w := o.world
	o.flags = slices.DeleteFunc(slices.Clone(o.plan.Flags), func(flag string) bool {
		return keyOf(flag) == "--snapshot-catchup-entries" && olderThan(w.engine.Version(), 6) ||
			olderThan(w.engine.Version(), 4) && keyOf(flag) != "--snapshot-count" ||
			slices.ContainsFunc(o.seats, func(st *seat) bool {
				cfg := w.nextSettings(st.service)
				return cfg.fromFile || cfg.get(keyOf(flag)[len("--"):]) != ""
			})
	})
	if len(o.flags) > 0 {
		o.do(o.setFlags(namesOf(o.seats), o.flags...))
		running := o.members(func(st *seat) bool { return !st.fresh && w.liveRun(st.service) != nil })
		if o.plan.Restart && !o.background && len(running) > 0 {
			o.do(o.reboot(RebootOptions{}, namesOf(running)...))
		}
	}
	for i, st := range o.seats {
		if !o.hasRun(st.service) {
			o.later(o.plan.FirstStart(i), onHosts("start", w.Start, st.name))
		}
	}
}

func (o *operator) elapsed() time.Duration {
	if o.background {
		return o.offset
	}
	return time.Since(o.began)
}

// members returns the seats in the table that fit.
func (o *operator) members(fits func(*seat) bool) []*seat {
	return slices.DeleteFunc(slices.Clone(o.seats), func(st *seat) bool { return st.gone || !fits(st) })
}

func anySeat(*seat) bool { return true }

// choose returns nil if there is no candidate.
func choose(who uint32, candidates []*seat) *seat {
	if len(candidates) == 0 {
		return nil
	}
	return slices.MaxFunc(candidates, func(a, b *seat) int { return cmp.Compare(schedule.Rank(who, a.tag), schedule.Rank(who, b.tag)) })
}

func namesOf(seats []*seat) []string {
	names := make([]string, len(seats))
	for i, st := range seats {
		names[i] = st.name
	}
	return names
}

// mend waits for the concurrent orders, ends every fault, and starts the members.
func (o *operator) mend() {
	w := o.world
	if wait := time.Until(o.horizon); wait >= 0 {
		o.sleep(wait.Truncate(100*time.Millisecond) + 100*time.Millisecond)
	}
	for _, heal := range w.heals() {
		o.do(o.inject(heal))
	}
	var paused, down, retired []string
	for _, st := range o.seats {
		switch r := w.liveRun(st.service); {
		case st.gone && st.own && r != nil:
			retired = append(retired, st.name)
		case st.gone || st.held:
		case r == nil || w.isLeaving(r):
			down = append(down, st.name)
		case w.isPaused(r):
			paused = append(paused, st.name)
		}
	}
	o.doFor("shutdown", w.Shutdown, retired)
	o.doFor("resume", w.Resume, paused)
	o.doFor("start", w.Start, down)
}

// finish leaves every member running, and every host of the scenario's a member.
func (o *operator) finish() {
	for _, st := range o.members(func(st *seat) bool { return st.held }) {
		o.launch(st)
	}
	o.mend()
	if !o.establish() {
		o.mend()
	}
	o.regrow()
}

// heals returns what ends the faults that are in force.
func (w *World) heals() []faults.Fault {
	w.topology.Lock()
	defer w.topology.Unlock()
	var heals []faults.Fault
	for _, heal := range []faults.Fault{faults.NetHeal{}, faults.DNSHeal{}} {
		if slices.ContainsFunc(w.active, func(f faults.Fault) bool { return f.Area() == heal.Area() }) {
			heals = append(heals, heal)
		}
	}
	for _, name := range w.Hosts() {
		if h, err := w.host(name); err == nil && len(h.diskFaults) > 0 {
			heals = append(heals, faults.DiskHeal{Hosts: []string{name}})
		}
	}
	return heals
}

// isLeaving reports whether a run was told to end.
func (w *World) isLeaving(r *run) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return r.stopping || r.killed
}
