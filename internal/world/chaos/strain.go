package chaos

import (
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/step"
)

func oneOf[T any](intent *schedule.Intent, choices ...T) T {
	return choices[variant(intent, len(choices))]
}

func (o *operator) linkFault(intent schedule.Intent, victim *member) fault {
	if intent.Act == schedule.Forget {
		if hosts := o.Infra.Forwarding(); len(hosts) > 0 {
			return fault{inject: steps(step.Inject{Fault: faults.Forget{Hosts: []string{oneOf(&intent, hosts...)}}})}
		}
		return fault{}
	}
	if intent.Act == schedule.NoRoute {
		return lasting(faults.NoRoute{Hosts: []string{victim.name}})
	}
	switch from, to := o.sides(&intent, victim); {
	case len(from) == 0:
		return fault{}
	case intent.Act == schedule.Bandwidth:
		return lasting(faults.Bandwidth{From: from, To: to, Rate: oneOf[faults.Rate](&intent, 10e3, 100e3, 1e3)})
	default:
		return lasting(faults.MTU{From: from, To: to, Bytes: oneOf(&intent, 576, 1280)})
	}
}

func (o *operator) resourceFault(intent schedule.Intent, name string) fault {
	hosts := []string{name}
	switch {
	case intent.Act == schedule.OpenFiles:
		f := lasting(faults.OpenFiles{Hosts: hosts, Limit: oneOf(&intent, 32, 20, 200)})
		f.heal = append(f.heal, step.Start.On(name)) // etcd exits if it cannot open a file
		return f
	case intent.Act == schedule.DiskThroughput && o.can(engine.DiskFaults):
		return lasting(faults.DiskThroughput{Hosts: hosts, Rate: oneOf[faults.Rate](&intent, 100e3, 1e6, 20e3)})
	case intent.Act == schedule.CPUSlow && o.can(engine.Points):
		return lasting(faults.CPUSlow{Hosts: hosts, Point: oneOf[time.Duration](&intent, 20, 2, 200) * time.Microsecond})
	}
	o.leaveOut("slow disks and processors", "this engine cannot inject them")
	return fault{}
}

func resolverFault(intent schedule.Intent, name string) fault {
	askers := oneOf(&intent, nil, []string{name})
	if intent.Act == schedule.DNSShuffle {
		return lasting(faults.DNSShuffle{For: askers})
	}
	return lasting(faults.DNSCache{For: askers})
}

// damage spoils a member's log, lets it try to start on that, and then replaces it as its operator would.
func (o *operator) damage(intent schedule.Intent) bool {
	const sparesOne = 3
	victim := o.victimOf(intent)
	if victim == nil || victim.learner || victim.service.IsManaged() || len(o.voters()) < sparesOne || !o.mayChangeTable() {
		return false
	}
	o.healAll()
	if !o.try(step.Eventually{Step: step.Healthy.On(namesOf(o.all())...)}) {
		return false
	}
	o.do(step.Shutdown.On(victim.name))
	o.do(step.Inject{Fault: faults.Damage{
		Hosts: []string{victim.name}, Path: "member/wal/*.wal", Harm: faults.Flip, At: faults.Offset{Percent: 10 + 10*variant(&intent, 6)}, Length: 64, Bits: 8,
	}})
	o.do(step.Start.On(victim.name))
	o.sleep(time.Second)
	o.do(step.Shutdown.On(victim.name))
	if !o.change(intent, victim, step.Member{Verb: ledger.Remove}) {
		return false
	}
	o.do(step.Wipe.On(victim.name))
	return o.do(step.Join.On(victim.name))
}
