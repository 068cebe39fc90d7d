package fuzz

import (
	"slices"

	"github.com/etcdsim/etcdsim/internal/search/schedule"
)

// ingredients are the kinds of act that struck in a run, and those of its setup, sorted. They tell two bugs with one symptom apart.
type ingredients []string

func ingredientsOf(setup Setup, made schedule.Schedule) ingredients {
	var all ingredients
	if setup != nil {
		all = setup.Ingredients()
	}
	for _, p := range made.Plans {
		for act := range p.Fired {
			all = append(all, ingredientsOfAct(act)...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// ingredientsOfAct gives one name to acts that can stand in for each other. The names are
// in saved findings, so they stay the same.
func ingredientsOfAct(act schedule.Act) []string {
	switch act {
	case schedule.Crash, schedule.Restart, schedule.Reboot:
		return []string{"restart"}
	case schedule.PowerLoss, schedule.Blackout:
		return []string{"restart", "power loss"}
	case schedule.CrashAt:
		return []string{"restart", "point"}
	case schedule.PowerLossAt:
		return []string{"restart", "point", "power loss"}
	case schedule.StallAt, schedule.SlowAt:
		return []string{"point"}
	case schedule.Isolate, schedule.Partition, schedule.Lag, schedule.Reset, schedule.Bandwidth, schedule.MTU, schedule.NoRoute, schedule.Forget:
		return []string{"network"}
	case schedule.DNSFail, schedule.DNSDelay, schedule.DropRecord, schedule.OtherScheme, schedule.DNSCache, schedule.DNSShuffle:
		return []string{"dns"}
	case schedule.Defrag, schedule.Defragment:
		return []string{"defrag"}
	case schedule.Join, schedule.AddLearner, schedule.AddVoter:
		return []string{"new member"}
	}
	return []string{string(act)}
}

func (have ingredients) include(needs ingredients) bool {
	return !slices.ContainsFunc(needs, func(need string) bool { return !slices.Contains(have, need) })
}

// common returns what each of the lists holds. There is at least one.
func common(lists []ingredients) ingredients {
	return slices.DeleteFunc(slices.Clone(lists[0]), func(name string) bool {
		return slices.ContainsFunc(lists, func(list ingredients) bool { return !slices.Contains(list, name) })
	})
}
