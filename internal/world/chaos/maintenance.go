package chaos

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/step"
)

// maxSnapshotCount bounds the writes that chaos makes for one transfer.
const maxSnapshotCount = 200

func (o *operator) maintenance(intent schedule.Intent, victim *member) fault {
	task := func(task cluster.Task) []step.Step { return steps(step.Maintain{Host: victim.name, Task: task}) }
	f := fault{mayFail: true, takes: time.Second, worker: victim}
	switch intent.Act {
	case schedule.Defragment:
		f.inject = task(cluster.Defragment)
	case schedule.Compact:
		f.inject = task(cluster.Compact)
	case schedule.Save:
		f.inject = task(cluster.Save)
	default:
		o.alarmed = true
		f.inject, f.heal, f.takes = task(cluster.Alarm), task(cluster.Disarm), probe.RequestLimit
	}
	return f
}

// endAlarms asks one voter after the other, as an alarm's own end may have met a fault.
func (o *operator) endAlarms() {
	for _, m := range o.voters() {
		if o.alarmed && o.try(step.Eventually{Step: step.Maintain{Host: m.name, Task: cluster.Disarm}}) {
			o.alarmed = false
		}
	}
}

// transfer keeps a member behind until the others have dropped the entries that it lacks, so
// that it needs a snapshot. It stays up, with its clients, unless the variant says otherwise.
func (o *operator) transfer(intent schedule.Intent) bool {
	victim := o.victimOf(intent)
	others := slices.DeleteFunc(o.voters(), func(m *member) bool { return m == victim || m.unstarted })
	if victim == nil || victim.unproven || len(others) <= len(o.voters())/2 {
		return false
	}
	via := choose(intent.Who, others)
	cfg := via.service.Config()
	count, err := strconv.Atoi(cfg.Get("snapshot-count"))
	if err != nil || count > maxSnapshotCount {
		return false
	}
	kept, err := strconv.Atoi(cmp.Or(cfg.Get("snapshot-catchup-entries"), cfg.Get("experimental-snapshot-catchup-entries")))
	// Unless it is told otherwise, etcd keeps thousands of entries, but only until it restarts.
	restarts := err != nil || kept > maxSnapshotCount
	if restarts {
		kept = 0
	}
	// A silent partition would hold the entries back, and deliver them later.
	rest := o.listed(func(m *member) bool { return m != victim })
	f := lasting(faults.Partition{From: []string{victim.name}, To: namesOf(rest), Reject: true})
	if variant(&intent, 4) == 1 {
		f = fault{inject: steps(step.Crash.On(victim.name)), heal: steps(step.Start.On(victim.name)), mayFail: true}
	}
	o.injectNow(f)
	write := step.Fill{Host: via.name, Keys: count + kept + 2}
	behind := o.try(write)
	if !behind { // the victim may have been the leader
		behind = o.try(write)
	}
	if behind && restarts {
		o.try(step.Crash.On(namesOf(others)...))
		o.try(step.Start.On(namesOf(others)...))
	}
	for _, s := range f.heal {
		o.try(s)
	}
	return behind
}
