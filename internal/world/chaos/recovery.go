package chaos

import (
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/step"
)

// forceNew follows etcd's recovery from a lost quorum, on a survivor that has all that was committed.
func (o *operator) forceNew(intent schedule.Intent) bool {
	if len(o.all()) > 1 && !o.hasLearners() || !o.mayChangeTable() {
		return false
	}
	o.healAll()
	if !o.try(step.Eventually{Step: step.Converged{}}) {
		o.lostTrack = true
		return false
	}
	survivor := choose(intent.Who, o.voters())
	if survivor == nil {
		return false
	}
	if cfg := survivor.service.NextConfig(); cfg.FromFile || cfg.Get("force-new-cluster") != "" {
		o.leaveOut("a forced new cluster on "+survivor.name, "its --config-file or its own --force-new-cluster overrides the flag")
		return false
	}
	all := namesOf(o.all())
	switch variant(&intent, 3) {
	case 0:
		o.doFor(step.Shutdown, all)
	case 1:
		o.doFor(step.PowerOff, all)
	default:
		o.try(step.Crash.On(all...))
		o.doFor(step.Shutdown, all) // or a restart policy would answer
	}
	for _, m := range o.members {
		m.unlisted = m != survivor
	}
	hosts, force := []string{survivor.name}, []string{"--force-new-cluster"}
	serve := step.Eventually{Step: step.Healthy.On(hosts...)}
	o.do(step.Flags{Hosts: hosts, Flags: force})
	o.do(step.Start.On(hosts...))
	o.do(serve)
	o.do(step.Flags{Hosts: hosts, Flags: force, Unset: true})
	if variant(&intent, 2) == 1 {
		o.do(step.Reboot{Hosts: hosts})
		o.do(serve)
	}
	o.rejoin()
	return o.err == nil
}

// rejoin joins the scenario's own hosts again, which a forced cluster has left out.
func (o *operator) rejoin() {
	for _, m := range o.members {
		if m.unlisted && !m.added {
			o.followLine()
			o.fitIn(m)
			o.do(step.Wipe.On(m.name))
			o.do(step.Join.On(m.name))
			m.unlisted, m.learner = false, false
		}
	}
}
