package chaos

import (
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/step"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A bystander is a victim that is no member: a client's host, or a service on any host.
type bystander struct {
	host    *supervise.Host
	service *supervise.Service // nil for the host itself
	tag     uint32
}

// firstBystanderTag lies above the tags of the scenario's members.
const firstBystanderTag = 1 << 16

// findBystanders takes the services that the scenario has started, and has not stopped.
func (o *operator) findBystanders() error {
	if _, err := o.Hosts.HostsNamed(o.ClientHosts); err != nil {
		return err
	}
	add := func(h *supervise.Host, s *supervise.Service) {
		o.bystanders = append(o.bystanders, bystander{h, s, firstBystanderTag + uint32(len(o.bystanders))})
	}
	idle := slices.Clone(o.Programs)
	for _, h := range o.Hosts.Hosts() {
		named := slices.Contains(o.ClientHosts, h.Name)
		cutOff := named
		for _, s := range programsOn(h) {
			if named || slices.Contains(o.Programs, s.Program) {
				idle, cutOff = slices.DeleteFunc(idle, func(name string) bool { return name == s.Program }), true
				if s != h.Member() {
					add(h, s)
				}
			}
		}
		if cutOff && !slices.ContainsFunc(o.members, func(m *member) bool { return m.name == h.Name }) {
			add(h, nil)
		}
	}
	if len(idle) > 0 {
		return outcome.Badf("no host runs %s as a service, so chaos cannot act on it; put \"start -program=%s HOSTS\" before it", strings.Join(idle, " or "), idle[0])
	}
	return nil
}

// programsOn returns the services of a host, other than etcd, that run or are about to.
func programsOn(h *supervise.Host) []*supervise.Service {
	return slices.DeleteFunc(h.Services(), func(s *supervise.Service) bool { return s.Program == engine.Etcd || !s.IsActive() })
}

// admits reports whether an act can strike the bystander.
func (o *operator) admits(b bystander, act schedule.Act) bool {
	switch act {
	case schedule.Crash, schedule.Restart, schedule.Pause:
		return b.service != nil
	case schedule.Isolate, schedule.Partition, schedule.Lag, schedule.Reset:
		return b.service == nil
	case schedule.Reboot, schedule.PowerLoss:
		return b.service == nil && slices.Contains(o.ClientHosts, b.host.Name)
	}
	return false
}

// bystanderOf returns the victim of an intent, if it falls on one. Each is as likely as a member.
func (o *operator) bystanderOf(intent schedule.Intent) (victim bystander, ok bool) {
	var highest uint64
	if m := choose(intent.Who, o.all()); m != nil {
		highest = schedule.Rank(intent.Who, m.tag)
	}
	for _, b := range o.bystanders {
		if rank := schedule.Rank(intent.Who, b.tag); rank > highest && !intent.Leader && o.admits(b, intent.Act) {
			victim, highest, ok = b, rank, true
		}
	}
	return victim, ok
}

func (o *operator) faultOfBystander(intent schedule.Intent, b bystander) fault {
	name := b.host.Name
	on := func(verb step.Verb, s *supervise.Service) step.Step {
		return step.OnProgram{Verb: verb, Program: s.Program, Host: name}
	}
	if b.service != nil && !b.service.IsActive() {
		return fault{} // it has done its work, or another fault has it down
	}
	switch intent.Act {
	case schedule.Crash:
		return fault{inject: steps(on(step.Crash, b.service)), heal: steps(on(step.Start, b.service)), mayFail: true}
	case schedule.Restart:
		return fault{inject: steps(on(step.Shutdown, b.service)), heal: steps(on(step.Start, b.service)), takes: time.Second}
	case schedule.Pause:
		return fault{inject: steps(on(step.Pause, b.service)), heal: steps(on(step.Resume, b.service)), mayFail: true}
	case schedule.Reboot, schedule.PowerLoss:
		f := fault{inject: steps(step.PowerLoss{Loss: o.loss(intent), Hosts: []string{name}}), heal: steps(step.PowerOn.On(name))}
		for _, s := range programsOn(b.host) {
			f.heal = append(f.heal, on(step.Start, s))
		}
		return f
	case schedule.Isolate:
		return lasting(faults.Isolate{Hosts: []string{name}})
	}
	return o.networkFault(intent, &member{name: name})
}
