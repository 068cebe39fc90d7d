package shrink

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/search/schedule"
)

const (
	// few is how many intents a schedule may keep without a longer search.
	few = 4
	// shakes is how often in a row a longer one is shaken in vain.
	shakes = 2
	// slow is how long a schedule must pause for that to cost more than the rest of its run.
	slow = 10 * time.Second
)

// A Shrinker searches schedules: for few intents, plain ones, and round durations.
type Shrinker struct{ Search[schedule.Schedule] }

// New returns a shrinker for a schedule as its failed run has made it.
func New(made schedule.Schedule, try func([]schedule.Schedule) (int, schedule.Schedule)) *Shrinker {
	return &Shrinker{Search[schedule.Schedule]{Best: made, Try: try, Key: func(s schedule.Schedule) string { return fmt.Sprint(s.Clone()) }}}
}

// An edit is a cut. It moves no intent, so that it still fits after the others.
type edit func(*schedule.Schedule)

// apply tries groups of edits. Every candidate also gets those in always.
func (sh *Shrinker) apply(edits []edit, groups [][]int, always ...edit) bool {
	base, idle := sh.Best, idlePoints(sh.Best)
	return sh.Cut(groups, func(cuts []int) schedule.Schedule {
		s := base.Clone()
		for _, cut := range cuts {
			edits[cut](&s)
		}
		return edited(s, slices.Concat(idle, always))
	})
}

func (sh *Shrinker) halve(edits []edit) {
	sh.apply(edits, Halves(len(edits)))
}

// Thin drops intents and settings. failedAt is when the failure first showed, or zero.
func (sh *Shrinker) Thin(failedAt time.Duration) {
	sh.halve([]edit{all(aftermath(sh.Best, failedAt)), all(idleIntents(sh.Best))})
	if pauses(sh.Best) > slow {
		sh.halve([]edit{all(rounded(sh.Best, pausesOf, zero))})
	}
	// Whole acts go first, since a finding is told from others by the kinds that it needs.
	drops, acts := dropped(sh.Best)
	sh.apply(drops, slices.Concat(Halves(len(drops))[:min(len(drops), 1)], acts))
	drops, _ = dropped(sh.Best)
	sh.halve(drops)
	sh.halve(withoutSettings(sh.Best))
}

// Polish makes the intents that are left plainer and rounder, and drops those that this frees.
func (sh *Shrinker) Polish() {
	sh.halve(rounded(sh.Best, pausesOf, zero))
	sh.halve(plainer(sh.Best))
	// An intent may matter only because the run is a little different without it.
	for n, vain := uint64(1), 0; sh.Left > 0; n++ {
		drops, _ := dropped(sh.Best)
		if vain > 0 && len(drops) <= few || vain > shakes {
			break
		}
		groups := Halves(len(drops))
		if len(drops) <= 2*few {
			groups = Singles(len(drops))
		}
		if vain++; sh.apply(drops, groups, shake(n)) {
			vain = 0
			sh.halve(rounded(sh.Best, pausesOf, zero))
		}
	}
	sh.halve(rounded(sh.Best, lengthsOf, zero))
	for _, round := range []rounding{down(1), up(1), down(2)} {
		sh.halve(slices.Concat(rounded(sh.Best, pausesOf, round), rounded(sh.Best, lengthsOf, round)))
	}
}

// WithoutIdlePoints returns a schedule whose run is that of made, but which lacks the points that never fired.
func WithoutIdlePoints(made schedule.Schedule) schedule.Schedule {
	return edited(made.Clone(), idlePoints(made))
}

// Shaken returns a schedule that means the same, and whose run differs by chance.
func Shaken(s schedule.Schedule, n uint64) schedule.Schedule {
	return edited(s.Clone(), []edit{shake(n)})
}

// shake lengthens the first pause if n is odd, and else takes another seed, which also draws another load.
func shake(n uint64) edit {
	return func(s *schedule.Schedule) {
		all := pausesOf(s)
		if at := slices.IndexFunc(all, func(d *time.Duration) bool { return *d > 0 }); at >= 0 && n%2 == 1 {
			*all[at] += time.Duration(n) * 10 * time.Millisecond
		} else {
			s.Seed = max(1, s.Seed+n)
		}
	}
}

// edited changes s, and removes the intents that are left without an act. Their pauses stay.
func edited(s schedule.Schedule, edits []edit) schedule.Schedule {
	all(edits)(&s)
	for i := range s.Plans {
		p := &s.Plans[i]
		var kept []schedule.Intent
		var pause time.Duration
		for _, intent := range p.Intents {
			if pause += intent.Pause; intent.Act != "" {
				intent.Pause, pause = pause, 0
				kept = append(kept, intent)
			}
		}
		p.Intents, p.Tail = kept, p.Tail+pause
	}
	return s
}

func all(edits []edit) edit {
	return func(s *schedule.Schedule) {
		for _, e := range edits {
			e(s)
		}
	}
}

func drop(plan, intent int) edit {
	return func(s *schedule.Schedule) { s.Plans[plan].Intents[intent].Act = "" }
}

// dropped returns an edit for each intent, and those of each act as a group, the largest first.
func dropped(s schedule.Schedule) (drops []edit, acts [][]int) {
	byAct := map[schedule.Act][]int{}
	for i, p := range s.Plans {
		for at, intent := range p.Intents {
			if !isIdlePoint(p, at) {
				byAct[intent.Act], drops = append(byAct[intent.Act], len(drops)), append(drops, drop(i, at))
			}
		}
	}
	return drops, slices.SortedFunc(maps.Values(byAct), func(a, b []int) int { return cmp.Or(len(b)-len(a), a[0]-b[0]) })
}

func isIdlePoint(p schedule.Plan, at int) bool {
	return p.Intents[at].Act.AtPoint() && p.Intents[at].Pause == 0 && !slices.Contains(p.Sprung, at)
}

func idlePoints(made schedule.Schedule) (drops []edit) {
	for i, p := range made.Plans {
		for at := range p.Intents {
			if isIdlePoint(p, at) {
				drops = append(drops, drop(i, at))
			}
		}
	}
	return drops
}

// idleIntents drops all that never struck.
func idleIntents(made schedule.Schedule) (drops []edit) {
	for i, p := range made.Plans {
		for at, intent := range p.Intents {
			if p.Fired[intent.Act] == 0 || intent.Act.AtPoint() && !slices.Contains(p.Sprung, at) {
				drops = append(drops, drop(i, at))
			}
		}
	}
	return drops
}

// aftermath ends each plan soon after the failure. Up to there the run stays as it was.
func aftermath(made schedule.Schedule, failedAt time.Duration) (edits []edit) {
	const step = 100 * time.Millisecond
	for i, p := range made.Plans {
		if failedAt == 0 || len(p.Reached) == 0 {
			continue
		}
		until := func(from time.Duration) time.Duration { return max(0, (failedAt - from + 2*step).Truncate(step)) }
		edits = append(edits, func(s *schedule.Schedule) { s.Plans[i].For = min(p.For, until(p.Reached[0])) })
		for at, intent := range p.Intents {
			if p.Reached[at]+intent.Pause <= failedAt {
				continue
			}
			edits = append(edits, func(s *schedule.Schedule) {
				clear(s.Plans[i].Intents[at:])
				s.Plans[i].Tail = until(p.Reached[at])
			})
			break
		}
	}
	return edits
}

func withoutSettings(s schedule.Schedule) (edits []edit) {
	for i, p := range s.Plans {
		for _, flag := range p.Flags {
			edits = append(edits, func(s *schedule.Schedule) {
				s.Plans[i].Flags = slices.DeleteFunc(s.Plans[i].Flags, func(other string) bool { return other == flag })
			})
		}
		if p.Restart && len(p.Flags) > 0 {
			edits = append(edits, func(s *schedule.Schedule) { s.Plans[i].Restart = false })
		}
		if p.EndsUpgraded {
			edits = append(edits, func(s *schedule.Schedule) { s.Plans[i].EndsUpgraded = false })
		}
		if p.Stagger != 0 {
			edits = append(edits, func(s *schedule.Schedule) { s.Plans[i].Stagger = 0 })
		}
	}
	return edits
}

// plainer makes intents need fewer lines and fewer concepts. Like changes lie together, as they tend to hold alike.
func plainer(s schedule.Schedule) (edits []edit) {
	for _, change := range []func(*schedule.Intent){
		func(s *schedule.Intent) { s.Variant = 0 },
		func(s *schedule.Intent) { s.Overlaps = false },
		func(s *schedule.Intent) { s.Act = s.Act.Plainer() },
		func(s *schedule.Intent) { s.Cue, s.Delay = schedule.Cue{}, 0 },
		func(s *schedule.Intent) { s.Aim.Hit = min(s.Aim.Hit, 1) },
	} {
		for i, p := range s.Plans {
			for at, intent := range p.Intents {
				changed := intent
				if change(&changed); changed != intent && !isIdlePoint(p, at) {
					edits = append(edits, func(s *schedule.Schedule) { change(&s.Plans[i].Intents[at]) })
				}
			}
		}
	}
	return edits
}
