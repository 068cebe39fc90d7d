package chaos

import (
	"slices"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/step"
)

func (o *operator) networkFault(intent schedule.Intent, victim *member) fault {
	if intent.Act == schedule.Isolate {
		return lasting(faults.Isolate{Hosts: []string{victim.name}})
	}
	from, to := o.sides(&intent, victim)
	switch {
	case len(from) == 0:
		return fault{}
	case intent.Act == schedule.Reset:
		return fault{inject: steps(step.Inject{Fault: faults.Reset{From: from, To: to}})}
	case intent.Act == schedule.Lag && !o.can(engine.Lag):
		o.leaveOut("lag", "this engine cannot inject it")
		return fault{}
	case intent.Act == schedule.Lag && intent.Amount == 0:
		return fault{}
	case intent.Act == schedule.Lag:
		return lasting(faults.Lag{From: from, To: to, Delay: intent.Amount})
	}
	return lasting(faults.Partition{
		From: from, To: to, OneWay: variant(&intent, 3) == 1, Reject: variant(&intent, 4) == 1,
		Loss: []float64{0, 0, 0, 0, 0.1, 0.5}[variant(&intent, 6)],
	})
}

// sides returns two groups of members, one of which holds the victim. Both are empty if it is alone.
func (o *operator) sides(intent *schedule.Intent, victim *member) (from, to []string) {
	others := o.listed(func(m *member) bool { return m != victim })
	if len(others) == 0 {
		return nil, nil
	}
	from, to = []string{victim.name}, namesOf(others)
	if len(others) > 1 {
		other := choose(intent.Who, others).name
		switch variant(intent, 4) {
		case 1, 2:
			to = []string{other}
		case 3:
			from, to = append(from, other), slices.DeleteFunc(to, func(name string) bool { return name == other })
		}
	}
	if variant(intent, 2) == 1 {
		return to, from
	}
	return from, to
}
