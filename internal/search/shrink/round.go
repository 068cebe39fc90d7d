package shrink

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/search/schedule"
)

// pausesOf returns the durations that each cost a finding a line.
func pausesOf(s *schedule.Schedule) (all []*time.Duration) {
	for i := range s.Plans {
		for at := range s.Plans[i].Intents {
			all = append(all, &s.Plans[i].Intents[at].Pause)
		}
		all = append(all, &s.Plans[i].Tail)
	}
	return all
}

// lengthsOf returns the other durations. Those of one field lie together.
func lengthsOf(s *schedule.Schedule) []*time.Duration {
	var moments, amounts, lengths, delays []*time.Duration
	for i := range s.Moments {
		moments = append(moments, &s.Moments[i].Delay)
	}
	for _, p := range s.Plans {
		for at := range p.Intents {
			intent := &p.Intents[at]
			amounts, lengths, delays = append(amounts, &intent.Amount), append(lengths, &intent.Lasts), append(delays, &intent.Delay)
		}
	}
	return slices.Concat(amounts, lengths, delays, moments)
}

func pauses(s schedule.Schedule) (total time.Duration) {
	for _, d := range pausesOf(&s) {
		total += *d
	}
	return total
}

// A rounding gives a duration fewer digits.
type rounding func(time.Duration) time.Duration

func zero(time.Duration) time.Duration { return 0 }

func down(digits int) rounding {
	return func(d time.Duration) time.Duration { return d.Truncate(unitOf(d, digits)) }
}

func up(digits int) rounding {
	return func(d time.Duration) time.Duration { return down(digits)(d + unitOf(d, digits) - 1) }
}

// unitOf returns the value of the last of that many leading digits.
func unitOf(d time.Duration, digits int) time.Duration {
	limit := time.Duration(1)
	for range digits {
		limit *= 10
	}
	unit := time.Duration(1)
	for d/unit >= limit {
		unit *= 10
	}
	return unit
}

// rounded returns an edit for each of those durations that the rounding changes.
func rounded(s schedule.Schedule, durationsOf func(*schedule.Schedule) []*time.Duration, round rounding) (edits []edit) {
	for i, d := range durationsOf(&s) {
		if near := round(*d); near != *d {
			edits = append(edits, func(s *schedule.Schedule) { *durationsOf(s)[i] = near })
		}
	}
	return edits
}
