package chaos

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/step"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A rollout is what an operator knows about releases. It keeps to etcd's guides: no member takes
// a line below the cluster's version, or more than one above it.
type rollout struct {
	ladder ladder // empty without the kind versions
	// line is the highest minor version that the cluster may have taken for its own.
	line        int
	confirmed   bool // every member was seen to hold that version
	downgrading bool // line is the target of a downgrade
	lowered     bool // a downgrade began, and was not yet seen to be over
	moved       bool
	stuck       bool // a wait has failed, so nothing moves any more
}

// findReleases takes the releases that chaos was given, or else those that the scenario has named.
func (o *operator) findReleases() error {
	if !slices.Contains(o.plan.Kinds, faults.KindVersions) {
		return nil
	}
	var releases []supervise.Release
	for _, m := range o.members {
		if m.service.LinksEtcd() {
			return outcome.Badf("chaos cannot change the release of the etcd that %s embeds; leave out the kind versions", m.service)
		}
		releases = append(releases, m.service.Host.Release())
	}
	for _, name := range o.Versions {
		releases = append(releases, o.Hosts.Release(name))
	}
	if len(o.Versions) == 0 {
		releases = append(releases, o.Hosts.NamedReleases()...)
		if !slices.ContainsFunc(releases, func(r supervise.Release) bool { return r != releases[0] }) {
			releases = append(releases, o.Hosts.Release(engine.DefaultVersion))
		}
	}
	l, err := newLadder(releases)
	if err != nil {
		return err
	}
	for _, warning := range l.warnings() {
		o.say(warning)
	}
	o.rollout.ladder = l
	o.followLine()
	return nil
}

// followLine notes that the cluster's version rises by itself, once no member holds it back.
func (o *operator) followLine() {
	r := &o.rollout
	if len(r.ladder) == 0 || len(o.all()) == 0 {
		return
	}
	lowest, highest := o.spread()
	switch {
	case r.downgrading && r.ladder.line(highest) == r.line: // the leader ends the downgrade, in its own time
		r.downgrading, r.confirmed = false, false
	case !r.downgrading && r.ladder.line(lowest) > r.line:
		r.line, r.confirmed = r.ladder.line(lowest), false
	}
}

func (o *operator) rungOf(m *member) int { return o.rollout.ladder.rungOf(m.service.Host.Release()) }

// spread returns the lowest and the highest rung of a member.
func (o *operator) spread() (lowest, highest int) {
	var rungs []int
	for _, m := range o.all() {
		rungs = append(rungs, o.rungOf(m))
	}
	return slices.Min(rungs), slices.Max(rungs)
}

// changeVersions carries out an intent of the kind versions, and reports whether it took effect.
func (o *operator) changeVersions(intent schedule.Intent) bool {
	o.followLine()
	r := &o.rollout
	switch {
	case len(r.ladder) == 0 || r.stuck:
		return false
	case intent.Act == schedule.CancelDowngrade:
		return r.downgrading && o.cancelDowngrade(intent)
	case intent.Act == schedule.Upgrade:
		return !r.downgrading && o.upgrade(intent)
	case intent.Act == schedule.Downgrade && !r.downgrading:
		if !o.enableDowngrade(intent) {
			return false
		}
		o.rollBack(intent)
		return true
	}
	return o.rollBack(intent)
}

func (o *operator) upgrade(intent schedule.Intent) bool {
	r := &o.rollout
	from, _ := o.spread()
	if from == len(r.ladder)-1 || !o.mayChangeTable() || r.ladder.line(from+1) > r.line && !o.confirmLine() {
		return false
	}
	return o.move(intent, from, from+1)
}

func (o *operator) rollBack(intent schedule.Intent) bool {
	r := &o.rollout
	_, from := o.spread()
	return from > 0 && r.ladder.line(from-1) >= r.line && o.mayChangeTable() && o.move(intent, from, from-1)
}

// move takes members from one rung to another: one of them, each in turn, or all at once.
func (o *operator) move(intent schedule.Intent, from, to int) bool {
	const one, inTurn, atOnce = 0, 1, 2
	form := []int{one, inTurn, inTurn, one, atOnce}[variant(&intent, 5)]
	stop := []step.Verb{step.Shutdown, step.Shutdown, step.Shutdown, step.Crash}[variant(&intent, 4)]
	left := o.listed(func(m *member) bool { return o.rungOf(m) == from })
	for len(left) > 0 && o.err == nil {
		next := []*member{choose(intent.Who, left)}
		if at := slices.IndexFunc(left, func(m *member) bool { return m.name == o.Ledger.LastLeader() }); at >= 0 && intent.Who&1 == 1 {
			next = left[at : at+1]
		}
		if form == atOnce {
			next = left
		}
		names := namesOf(next)
		o.install(next, o.rollout.ladder[to])
		o.perform(stop.On(names...), stop == step.Crash)
		if slices.ContainsFunc(next, func(m *member) bool { return m.service.IsManaged() }) {
			o.sleep(100 * time.Millisecond) // a program may end with its etcd, and is then started too
		}
		o.do(step.Start.On(names...))
		o.rollout.moved = true
		o.followLine()
		left = slices.DeleteFunc(left, func(m *member) bool { return slices.Contains(names, m.name) })
		if form == one || o.Failed() || len(left) > 0 && !o.try(step.Eventually{Step: step.Healthy.On(names...)}) {
			break
		}
	}
	return true
}

// await waits for something that the faults in force may hold up, and then once more without them.
func (o *operator) await(s step.Step) bool {
	if !o.Failed() && o.try(step.Eventually{Step: s}) {
		return true
	}
	if o.Failed() {
		return false
	}
	o.healAll()
	if o.rollout.stuck = !o.try(step.Eventually{Step: s}); o.rollout.stuck {
		o.leaveOut("further changes of release", "`"+s.String()+"` keeps failing")
	}
	return !o.rollout.stuck
}

func (o *operator) lineCheck() step.Step {
	return step.ClusterVersion{Hosts: namesOf(o.all()), Minor: o.rollout.line, Downgrading: o.rollout.downgrading}
}

// confirmLine waits until every member holds the cluster's version.
func (o *operator) confirmLine() bool {
	r := &o.rollout
	r.confirmed = r.confirmed || o.mayChangeTable() && o.await(o.lineCheck())
	r.lowered = r.lowered && (r.downgrading || !r.confirmed)
	return r.confirmed
}

func (o *operator) enableDowngrade(intent schedule.Intent) bool {
	r := &o.rollout
	if _, highest := o.spread(); r.line < cluster.FirstToDowngrade || r.ladder.line(0) >= r.line || r.ladder.line(highest) > r.line {
		return false
	}
	if !o.mayChangeTable() || !o.confirmLine() {
		return false
	}
	if !o.await(step.EnableDowngrade{Host: choose(intent.Who, o.voters()).name, Minor: r.line - 1}) {
		r.stuck = true // the call may still apply
		return false
	}
	r.line--
	r.downgrading, r.lowered, r.moved, r.confirmed = true, true, true, false
	r.stuck = !o.confirmLine()
	return !r.stuck
}

func (o *operator) cancelDowngrade(intent schedule.Intent) bool {
	r := &o.rollout
	via := choose(intent.Who, slices.DeleteFunc(o.voters(), func(m *member) bool { return r.ladder.line(o.rungOf(m)) == r.line }))
	if via == nil {
		return false
	}
	if r.stuck = !o.await(step.CancelDowngrade{Host: via.name}); r.stuck {
		return false
	}
	r.downgrading, r.confirmed = false, false
	o.followLine()
	return true
}

func (o *operator) mayMove() bool { return !o.rollout.stuck && o.err == nil && !o.Failed() }

// rollingIntent moves each member in turn.
func rollingIntent() schedule.Intent { return schedule.Intent{Variant: 1} }

// endDowngrade takes the remaining members down, and reports whether the table may change now.
func (o *operator) endDowngrade() bool {
	r := &o.rollout
	for moved := true; moved && r.downgrading && o.mayMove(); {
		moved = o.rollBack(rollingIntent())
	}
	return !r.lowered || !r.stuck && !r.downgrading && o.confirmLine()
}

// finishRollout leaves no downgrade under way. Then the cluster's version must follow its members.
func (o *operator) finishRollout() {
	r := &o.rollout
	if len(r.ladder) == 0 || o.lostTrack {
		return
	}
	o.followLine()
	if o.mayMove() {
		o.endDowngrade()
	}
	for o.plan.EndsUpgraded && !r.downgrading && o.mayMove() && o.upgrade(rollingIntent()) {
		o.record.Fired(schedule.Upgrade)
	}
	if r.moved && !r.confirmed && !o.Failed() {
		o.do(step.Eventually{Step: o.lineCheck()})
	}
}
