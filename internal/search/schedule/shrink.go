package schedule

import (
	"slices"
	"time"
)

// A Trial runs the candidates, and returns the first that still fails in the
// same way, with what its run made of it. If none does, index is negative.
type Trial func(candidates []Schedule) (index int, made Schedule)

// Shrink returns the simplest form of s that it finds within about budget runs:
// few intents, plain ones, and round durations.
func Shrink(s Schedule, budget int, try Trial) Schedule {
	sh := shrinker{best: s, try: try}
	// Each stage leaves runs for the later ones.
	sh.left = budget * 6 / 10
	sh.apply(withoutIdlePoints)
	for size := longest(sh.best); size > 1; size = (size + 1) / 2 {
		sh.apply(func(s Schedule) []Schedule { return withoutIntents(s, size) })
	}
	single := func(s Schedule) []Schedule { return withoutIntents(s, 1) }
	sh.settle(single, withoutFlags)
	sh.left = max(sh.left, 0) + budget*4/10
	sh.settle(plainer, rounder, single, withoutFlags, shorter)
	// An intent may matter only because the run is a little different without it.
	for sh.apply(func(s Schedule) []Schedule { return reseeded(single(s)) }) {
		sh.settle(single, plainer, rounder)
	}
	return sh.best
}

// A pass proposes schedules that are each a little simpler than s.
type pass func(s Schedule) []Schedule

type shrinker struct {
	best Schedule
	left int
	try  Trial
}

// apply goes through the proposals of a pass once.
func (sh *shrinker) apply(propose pass) (progress bool) {
	for from := 0; sh.left > 0; {
		candidates := propose(sh.best)
		if from >= len(candidates) {
			break
		}
		candidates = candidates[from:min(len(candidates), from+sh.left)]
		at, made := sh.try(candidates)
		if at < 0 {
			sh.left -= len(candidates)
			break
		}
		sh.best, sh.left, from, progress = made, sh.left-at-1, from+at, true
	}
	return progress
}

// settle repeats the passes until none makes progress.
func (sh *shrinker) settle(passes ...pass) {
	for idle, i := 0, 0; idle < len(passes); i++ {
		idle++
		if sh.apply(passes[i%len(passes)]) {
			idle = 0
		}
	}
}

func longest(s Schedule) (intents int) {
	for _, p := range s.Plans {
		intents = max(intents, len(p.Intents))
	}
	return intents
}

// proposals collects variations of one schedule.
type proposals struct {
	base Schedule
	list []Schedule
}

func (ps *proposals) add(change func(*Schedule)) {
	s := ps.base.Clone()
	change(&s)
	ps.list = append(ps.list, s)
}

func withoutIntents(s Schedule, size int) []Schedule {
	ps := proposals{base: s}
	for i, p := range s.Plans {
		for end := len(p.Intents); end > 0; end -= size {
			ps.add(func(s *Schedule) { s.Plans[i].Intents = slices.Delete(s.Plans[i].Intents, max(0, end-size), end) })
			if size == 1 && end < len(p.Intents) && p.Intents[end-1].Pause > 0 {
				// It may be only the time that it takes which matters.
				ps.add(func(s *Schedule) {
					s.Plans[i].Intents[end].Pause += p.Intents[end-1].Pause
					s.Plans[i].Intents = slices.Delete(s.Plans[i].Intents, end-1, end)
				})
			}
		}
	}
	return ps.list
}

func withoutFlags(s Schedule) []Schedule {
	ps := proposals{base: s}
	for i, p := range s.Plans {
		for at := range p.Flags {
			ps.add(func(s *Schedule) { s.Plans[i].Flags = slices.Delete(s.Plans[i].Flags, at, at+1) })
		}
		if p.Restart && len(p.Flags) > 0 {
			ps.add(func(s *Schedule) { s.Plans[i].Restart = false })
		}
		if p.Stagger != 0 {
			ps.add(func(s *Schedule) { s.Plans[i].Stagger = 0 })
		}
	}
	return ps.list
}

func reseeded(list []Schedule) (all []Schedule) {
	for _, s := range list {
		for i := range uint64(2) {
			all = append(all, s.Clone())
			all[len(all)-1].Seed = max(1, s.Seed+i+1)
		}
	}
	return all
}

// plainer proposes intents that need fewer lines and fewer concepts.
func plainer(s Schedule) []Schedule {
	ps := proposals{base: s}
	for i, p := range s.Plans {
		for j, intent := range p.Intents {
			for _, change := range []func(*Intent){
				func(s *Intent) { s.Cue, s.Delay = Cue{}, 0 },
				func(s *Intent) { s.Overlaps = false },
				func(s *Intent) { s.Variant = 0 },
				func(s *Intent) { s.Aim.Hit = min(s.Aim.Hit, 1) },
				plainerAct,
				func(s *Intent) {
					switch s.Act {
					case AddVoter, AddLearner:
						s.Act = Join
					case Crash, Restart, PowerLoss:
						s.Act = Reboot
					}
				},
			} {
				changed := intent
				change(&changed)
				if changed != intent {
					ps.add(func(s *Schedule) { s.Plans[i].Intents[j] = changed })
				}
			}
		}
	}
	return ps.list
}

func rounder(s Schedule) []Schedule {
	ps := proposals{base: s}
	for i, m := range s.Moments {
		for _, d := range roundings(m.Delay) {
			if d <= m.Within {
				ps.add(func(s *Schedule) { s.Moments[i].Delay = d })
			}
		}
	}
	for i, p := range s.Plans {
		for j, intent := range p.Intents {
			for k, now := range intent.durations() {
				for _, d := range roundings(*now) {
					ps.add(func(s *Schedule) { *s.Plans[i].Intents[j].durations()[k] = d })
				}
			}
		}
	}
	return ps.list
}

func (s *Intent) durations() []*time.Duration {
	return []*time.Duration{&s.Pause, &s.Lasts, &s.Delay, &s.Amount}
}

// roundings returns zero, and then the neighbours of d that have fewer digits.
func roundings(d time.Duration) []time.Duration {
	if d == 0 {
		return nil
	}
	list := []time.Duration{0}
	unit := time.Duration(1)
	for d/unit >= 10 {
		unit *= 10
	}
	for ; d%unit != 0; unit /= 10 {
		for _, near := range []time.Duration{d.Truncate(unit), d.Truncate(unit) + unit} {
			if !slices.Contains(list, near) {
				list = append(list, near)
			}
		}
	}
	return list
}
