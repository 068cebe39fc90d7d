package chaos

import (
	"regexp"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/step"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A fault is the steps that inject something, and the steps that heal it. The zero
// value is one that this cluster or this engine does not allow.
type fault struct {
	inject, heal []step.Step
	mayFail      bool          // it needs a state that an earlier fault may have ended
	takes        time.Duration // how long injecting keeps its caller, if that is known
	worker       *member       // if it runs, the act has struck, even if another fault cuts the work short
}

func steps(s ...step.Step) []step.Step { return s }

// lasting returns a fault that is in force until it is healed. That leaves the scenario's own faults alone.
func lasting(f faults.Fault) fault {
	return fault{inject: steps(step.Inject{Fault: f}), heal: steps(step.Inject{Fault: faults.Heal{Line: f.String()}})}
}

// counted is a step that notes in the plan's record that its act has fired.
type counted struct {
	step.Step
	record *schedule.Record
	act    schedule.Act
	worker *member
}

func (c counted) Apply(t step.Target) error {
	began := c.worker != nil && c.worker.service.Live() != nil
	err := c.Step.Apply(t)
	if began || err == nil {
		c.record.Fired(c.act)
	}
	return err
}

// strike carries out an intent that is a fault, if the cluster and the engine allow it.
func (o *operator) strike(intent schedule.Intent) {
	if b, ok := o.bystanderOf(intent); ok {
		intent.Cue = schedule.Cue{} // the cues are etcd's
		o.inflict(intent, b.host.Name, o.faultOfBystander(intent, b))
		return
	}
	victim := o.victimOf(intent)
	if victim != nil && intent.Cue.IsSet() && !o.canAwait(intent.Cue, victim) {
		intent.Cue = schedule.Cue{}
		victim = o.victimOf(intent)
	}
	if victim != nil {
		o.inflict(intent, victim.name, o.faultOf(intent, victim))
	}
}

// inflict injects a fault and heals it, at the times that its intent gives.
func (o *operator) inflict(intent schedule.Intent, victim string, f fault) {
	if len(f.inject) == 0 {
		return
	}
	f.inject[0] = counted{f.inject[0], o.record, intent.Act, f.worker}
	if intent.Cue.IsSet() || intent.Overlaps || o.background {
		lasts := intent.Delay + max(intent.Lasts, f.takes) + time.Duration(len(f.heal))*time.Millisecond
		if intent.Cue.IsSet() {
			lasts += schedule.CuePatience
		}
		o.carry(lasts)
		o.strikeConcurrently(intent, victim, f)
		return
	}
	o.injectNow(f)
	if len(f.heal) > 0 {
		o.sleep(intent.Lasts)
	}
	for _, s := range f.heal {
		o.try(s)
	}
}

// canAwait reports whether the victim would be seen to reach a cue.
func (o *operator) canAwait(cue schedule.Cue, victim *member) bool {
	if cue.Kind == schedule.OnSync {
		return o.can(engine.SyncCues)
	}
	return victim.service.Config().LogsAllToConsole() && victim.service.NextConfig().LogsAllToConsole()
}

func (o *operator) victimOf(intent schedule.Intent) *member {
	leader := o.listed(func(m *member) bool { return m.name == o.Ledger.LastLeader() })
	if intent.Leader && len(leader) > 0 {
		return leader[0]
	}
	// A cue may be set on a member that has not started.
	return choose(intent.Who, o.listed(func(m *member) bool { return !m.unstarted || intent.Cue.IsSet() }))
}

func (o *operator) injectNow(f fault) {
	for _, s := range f.inject {
		o.perform(s, f.mayFail)
	}
}

// strikeConcurrently returns while the fault is in force, or before it begins.
func (o *operator) strikeConcurrently(intent schedule.Intent, victim string, f fault) {
	at := func(d time.Duration, s step.Step) {
		if f.mayFail && !isStart(s) || isStart(s) && o.hasStartLimits() {
			s = step.Try{Step: s}
		}
		if !intent.Cue.IsSet() {
			o.later(d, s)
			return
		}
		o.expect(schedule.CuePatience + d)
		if d > 0 {
			s = step.After{Delay: d, Step: s}
		}
		o.do(step.When{Host: victim, Cue: cueOf(intent.Cue), Within: schedule.CuePatience, Step: s})
	}
	if !intent.Cue.IsSet() && f.takes == 0 && !o.background {
		o.injectNow(f)
	} else {
		for _, s := range f.inject {
			at(intent.Delay, s)
		}
		if intent.Cue.IsSet() {
			f.takes += schedule.CuePatience
		}
		o.expect(intent.Delay + f.takes)
	}
	// Concurrent steps that are due at one instant have no order.
	for i, s := range f.heal {
		at(intent.Delay+max(intent.Lasts, time.Millisecond)+time.Duration(i)*time.Millisecond, s)
	}
}

// isStart reports whether s is "start", which only a start limit can refuse.
func isStart(s step.Step) bool {
	onHosts, ok := s.(step.OnHosts)
	return ok && onHosts.Verb == step.Start
}

func cueOf(c schedule.Cue) supervise.Cue {
	if c.Kind == schedule.OnSync {
		return supervise.Sync{}
	}
	return supervise.Line{Pattern: regexp.MustCompile(c.Pattern)}
}

func (o *operator) faultOf(intent schedule.Intent, victim *member) fault {
	name := victim.name
	reboot := func(hard bool, hosts ...string) fault {
		opts := supervise.RebootOptions{Hard: hard, Down: intent.Lasts}
		if hard {
			opts.Loss = o.loss(intent)
		}
		return fault{inject: steps(step.Reboot{RebootOptions: opts, Hosts: hosts}), takes: intent.Lasts + time.Second}
	}
	switch intent.Act {
	case schedule.Crash:
		return fault{inject: steps(step.Crash.On(name)), heal: steps(step.Start.On(name)), mayFail: true}
	case schedule.Restart:
		return fault{inject: steps(step.Shutdown.On(name)), heal: steps(step.Start.On(name)), takes: time.Second}
	case schedule.Pause:
		return fault{inject: steps(step.Pause.On(name)), heal: steps(step.Resume.On(name)), mayFail: true}
	case schedule.Reboot, schedule.PowerLoss:
		return reboot(intent.Act == schedule.PowerLoss, name)
	case schedule.Blackout:
		return reboot(true, namesOf(o.listed(func(m *member) bool { return !m.unstarted || m == victim }))...)
	case schedule.Elect:
		if intent.Cue.IsSet() || o.background || victim.learner || len(o.all()) < 2 {
			return fault{} // it keeps trying for a minute, which would outlast the chaos
		}
		return fault{inject: steps(step.Elect{Host: name}), mayFail: true}
	case schedule.Defrag:
		return fault{inject: steps(step.Etcdctl{Host: name, Args: []string{"defrag"}}), mayFail: true, takes: probe.RequestLimit, worker: victim}
	case schedule.Defragment, schedule.Compact, schedule.Save, schedule.Alarm:
		return o.maintenance(intent, victim)
	case schedule.Isolate, schedule.Partition, schedule.Lag, schedule.Reset:
		return o.networkFault(intent, victim)
	case schedule.DNSFail, schedule.DNSDelay, schedule.DropRecord, schedule.OtherScheme:
		return o.dnsFault(intent, victim)
	case schedule.DiskSlow, schedule.DiskFull, schedule.DiskError:
		return o.diskFault(intent, name)
	case schedule.Bandwidth, schedule.MTU, schedule.NoRoute, schedule.Forget:
		return o.linkFault(intent, victim)
	case schedule.DiskThroughput, schedule.OpenFiles, schedule.CPUSlow:
		return o.resourceFault(intent, name)
	case schedule.DNSCache, schedule.DNSShuffle:
		return resolverFault(intent, name)
	}
	o.unknownAct(intent.Act)
	return fault{}
}

func (o *operator) diskFault(intent schedule.Intent, name string) fault {
	hosts := []string{name}
	if !o.can(engine.DiskFaults) {
		o.leaveOut("faults of disks", "this engine cannot inject them")
		return fault{}
	}
	if intent.Act == schedule.DiskSlow && intent.Amount == 0 {
		return fault{}
	}
	if intent.Act == schedule.DiskSlow {
		return lasting(faults.DiskSlow{Hosts: hosts, Sync: intent.Amount})
	}
	f := lasting(faults.DiskError{Hosts: hosts})
	if intent.Act == schedule.DiskFull {
		f = lasting(faults.DiskFull{Hosts: hosts})
	}
	f.heal = append(f.heal, step.Start.On(name)) // etcd exits when a write fails
	return f
}
