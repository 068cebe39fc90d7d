// Package chaos turns a plan into steps.
//
// A plan (package schedule) holds intents, such as "kill some member for 2 s". Chaos plays
// a careful operator: it fits each intent to the cluster of the moment, and carries it out
// as steps, which are lines of the scenario language. At the end it heals everything.
//
// It decides only by what came of its steps, and by what the harness knows without asking
// etcd. So the text of the steps, run as a script, makes the very same run. That is what a
// finding is. Chaos turns the oracles on, and knows nothing else about them.
package chaos

import (
	"cmp"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/infra"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/provision"
	"github.com/etcdsim/etcdsim/internal/world/step"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A World is what chaos acts on, and what it may know.
type World struct {
	// Target gets every step. Chaos changes the world in no other way.
	Target step.Target
	// Failed reports whether the run has failed already, after which no fault is added.
	Failed func() bool
	// AtOnce, if above zero, bounds the faults that are in force together.
	AtOnce int
	// Versions name the releases of the kind versions, unless the scenario's earlier lines do.
	Versions []string
	// ClientHosts and Programs name the victims beside the members.
	ClientHosts, Programs []string

	// These are only read, and none of what is read asks etcd.
	Hosts     *supervise.Supervisor
	Infra     *infra.Infra
	Provision *provision.Provisioner
	Cluster   *cluster.Cluster
	Ledger    *ledger.Ledger
}

// An operator carries out one plan.
type operator struct {
	World
	plan   schedule.Plan
	record *schedule.Record

	background bool
	offset     time.Duration // in the background: where in the plan it is

	began      time.Time
	horizon    time.Time // by when every concurrent step has begun
	members    []*member
	bystanders []bystander
	settings   []string // those of the plan that it gives to members
	rollout    rollout
	alarmed    bool     // an alarm may be raised
	leftOut    []string // what it has said that it cannot do
	lostTrack  bool     // it does not know who the members are
	code       arsenal
	burdens    []burden
	err        error
}

// Run carries out a plan, and writes what it does into record. In the background it only
// schedules the faults and their ends, and returns at once.
func Run(w World, plan schedule.Plan, record *schedule.Record, background bool) error {
	o := &operator{World: w, plan: plan, record: record, background: background}
	o.do(step.Oracles{Shutdowns: plan.IsHarsh()})
	o.began = time.Now()
	o.findMembers()
	if len(o.members) == 0 {
		return outcome.Badf("there is no member for chaos to act on; make some with \"cluster\"")
	}
	if err := cmp.Or(o.findBystanders(), o.findReleases()); err != nil {
		return err
	}
	o.varySettings()
	o.scheduleFirstStarts()
	for _, intent := range plan.Intents {
		// Healing goes ahead after a panic, so that the lines pass on an etcd that lacks the bug.
		if o.err != nil || o.lostTrack || o.elapsed()+intent.Pause > plan.For || o.Failed() {
			break
		}
		record.Reached(intent, o.Hosts.Elapsed()+o.offset)
		o.sleep(intent.Pause)
		if !o.makeRoom() {
			break
		}
		switch {
		case intent.Act.AtPoint():
			o.arm(intent)
		case intent.Act.IsFault():
			o.strike(intent)
		case o.operate(intent):
			record.Fired(intent.Act)
		}
	}
	if !background {
		o.finish()
	}
	return o.err
}

func (o *operator) scheduleFirstStarts() {
	for i, m := range o.members {
		if !m.service.HasRun() {
			o.later(o.plan.FirstStart(i), step.Start.On(m.name))
		}
	}
}

func (o *operator) can(c engine.Capability) bool { return o.Hosts.Engine.Kind().Can(c) }

// healAll waits for the concurrent steps, ends every fault, and starts the members.
func (o *operator) healAll() {
	o.disarm()
	if wait := time.Until(o.horizon); wait >= 0 {
		o.sleep(wait.Truncate(100*time.Millisecond) + 100*time.Millisecond)
	}
	for _, heal := range o.Infra.Heals() {
		o.do(step.Inject{Fault: heal})
	}
	var paused, down, retired []string
	for _, m := range o.members {
		switch r := m.service.Live(); {
		case m.unlisted && m.added && r != nil:
			retired = append(retired, m.name)
		case m.unlisted || m.unstarted:
		case r == nil || r.IsLeaving():
			down = append(down, m.name)
		case r.IsPaused():
			paused = append(paused, m.name)
		}
	}
	o.doFor(step.Shutdown, retired)
	o.doFor(step.Resume, paused)
	o.doFor(step.Start, down)
	o.endAlarms()
}

// finish leaves every member running, and every host of the scenario's a member.
func (o *operator) finish() {
	o.sleep(max(o.plan.Tail, o.timeForPoints()))
	o.disarm()
	o.startAdded()
	o.healAll()
	if !o.awaitNewMembers() {
		o.healAll()
	}
	o.rejoin()
	o.finishRollout()
}
