package schedule

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/faults"
)

// maxIntents bounds a plan, however long its chaos lasts.
const maxIntents = 5000

// dice is a random stream that nothing in a world draws from.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(mix(seed), mix(stream+1)))} }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) upTo(most time.Duration) time.Duration {
	return tidy(time.Duration(d.Float64() * float64(most)))
}

// scaled makes every order of magnitude between least and most equally likely.
func (d dice) scaled(least, most time.Duration) time.Duration {
	return tidy(time.Duration(float64(least) * math.Pow(float64(most)/float64(least), d.Float64())))
}

// nudge is a small offset of either sign.
func (d dice) nudge() time.Duration {
	return d.scaled(100*time.Microsecond, 300*time.Millisecond) * oneOf[time.Duration](d, -1, 1)
}

// tidy drops what lies below the time that a packet takes.
func tidy(d time.Duration) time.Duration { return d.Truncate(100 * time.Microsecond) }

// delay mixes three scales: anywhere, very soon, and close to an earlier moment.
func (d dice) delay(m Moment, earlier []Moment) time.Duration {
	switch roll := d.IntN(8); {
	case roll < 2 && len(earlier) > 0:
		near := oneOf(d, earlier...)
		if delay := near.From + near.Delay + d.nudge() - m.From; delay >= 0 && delay <= m.Within {
			return tidy(delay)
		}
	case roll == 2 && m.Within > time.Millisecond:
		return min(d.scaled(time.Millisecond, m.Within), m.Within)
	}
	return d.upTo(m.Within)
}

// FirstStart returns when the nth member that never ran is started.
func (p Plan) FirstStart(nth int) time.Duration {
	if p.Stagger == 0 {
		return 0
	}
	return newDice(p.Stagger, uint64(nth)).delay(Moment{Within: p.For / 2}, nil)
}

// A recipe is the mix of intents in one plan. Leaving some acts out lets the others
// happen often enough to matter.
type recipe struct {
	dice
	acts           [][]Act // by kind
	pace           time.Duration
	overlaps, cues float64
	longest        time.Duration // that a fault lasts
	code           *codeRecipe   // nil without that kind
	interrupts     float64       // the share of long operations that meet one of breaks half way
	breaks         []Act
}

func (d dice) recipe(kinds []faults.Kind) recipe {
	m := recipe{
		dice:     d,
		pace:     oneOf(d, 700*time.Millisecond, 1500*time.Millisecond, 3*time.Second, 5*time.Second),
		overlaps: oneOf(d, 0.1, 0.5, 0.9),
		cues:     oneOf(d, 0, 0.2, 0.5),
		longest:  12 * time.Second,
	}
	if isHarsh(kinds) {
		// Such plans are short, and their bugs need things to meet.
		m.pace, m.cues, m.longest = m.pace/2, oneOf(d, 0.1, 0.3, 0.6), 5*time.Second
		m.interrupts, m.breaks = oneOf(d, 0.2, 0.5, 0.9), breaksOf(kinds)
	}
	if slices.Contains(kinds, faults.KindCode) {
		m.code = d.codeRecipe()
		kinds = slices.DeleteFunc(slices.Clone(kinds), func(kind faults.Kind) bool { return kind == faults.KindCode })
	}
	for len(m.acts) == 0 && len(kinds) > 0 {
		for _, kind := range kinds {
			acts := actsOf(kind)
			for _, act := range slices.Compact(slices.Clone(acts)) {
				if d.chance(0.2) {
					acts = slices.DeleteFunc(acts, func(other Act) bool { return other == act })
				}
			}
			if len(acts) > 0 && (d.chance(0.75) || kind == faults.KindVersions) {
				// A kind with few acts would repeat itself.
				for range (len(acts) + 2) / 3 {
					m.acts = append(m.acts, acts)
				}
			}
		}
	}
	return m
}

// intent draws its act from one of the lists.
func (m recipe) intent(acts ...[]Act) Intent {
	s := Intent{
		Pause: tidy(time.Duration(m.ExpFloat64() * float64(m.pace))),
		Act:   oneOf(m.dice, oneOf(m.dice, acts...)...),
		Who:   m.Uint32(), Variant: m.Uint32(),
	}
	if m.chance(0.2) {
		s.Pause = m.scaled(100*time.Microsecond, 100*time.Millisecond)
	}
	if s.Act.IsFault() {
		s.Leader, s.Overlaps = m.chance(0.25), m.chance(m.overlaps)
		s.Amount, s.Lasts = m.scaled(2*time.Millisecond, 3*time.Second), m.lasts()
	}
	return s
}

// lasts is as often above an election timeout as below.
func (m recipe) lasts() time.Duration {
	if m.chance(0.5) {
		return m.scaled(time.Millisecond, time.Second)
	}
	return m.scaled(time.Second, m.longest)
}

// intents returns one intent, after a fault that waits for its effects if the recipe has it so.
func (m recipe) intents() []Intent {
	if m.code != nil && (len(m.acts) == 0 || m.chance(0.65)) {
		return m.volley()
	}
	next, waiting := m.intent(m.acts...), m.intent(m.acts...)
	if len(m.breaks) > 0 && len(linesWithin(next.Act)) > 0 && m.chance(m.interrupts) {
		return m.interrupted(next)
	}
	if !waiting.Act.IsFault() || !m.chance(m.cues) {
		return []Intent{next}
	}
	waiting.Pause, next.Pause = next.Pause, 0
	waiting.Cue = oneOf(m.dice, cuesAfter(next.Act)...)
	if m.chance(0.5) {
		waiting.Who, waiting.Leader = next.Who, next.Leader
	}
	if m.chance(0.4) {
		waiting.Delay = m.scaled(time.Millisecond, 300*time.Millisecond)
	}
	return []Intent{waiting, next}
}

// interrupted returns an operation, after a fault that waits for its member to be in the middle of it.
func (m recipe) interrupted(operation Intent) []Intent {
	fault := m.intent(m.breaks)
	fault.Pause, operation.Pause = operation.Pause, 0
	fault.Who, fault.Leader = operation.Who, operation.Leader
	fault.Cue = Cue{Kind: OnLine, Pattern: oneOf(m.dice, linesWithin(operation.Act)...)}
	if m.chance(0.5) {
		fault.Delay = m.scaled(time.Millisecond, time.Second)
	}
	return []Intent{fault, operation}
}

// fill adds intents until their pauses alone last as long as the plan.
func (m recipe) fill(p *Plan) {
	if m.code != nil && len(p.Intents) == 0 {
		p.Intents = m.volley()
	}
	var total time.Duration
	for i := 0; total <= p.For && i < maxIntents; i++ {
		if i == len(p.Intents) {
			p.Intents = append(p.Intents, m.intents()...)
		}
		total += p.Intents[i].Pause
	}
}

// flags are settings that make rare work, such as snapshots, common.
func (d dice) flags() (flags []string) {
	if d.chance(0.4) {
		flags = append(flags, oneOf(d, "--snapshot-count=3", "--snapshot-count=10", "--snapshot-count=50"))
		if d.chance(0.7) {
			flags = append(flags, oneOf(d, "--snapshot-catchup-entries=1", "--snapshot-catchup-entries=10"))
		}
	}
	for _, choices := range [][]string{
		{"--pre-vote=false"},
		{"--backend-batch-interval=20ms", "--backend-batch-interval=5s"},
		{"--backend-batch-limit=2"},
		{"--auto-compaction-retention=3s"},
		{"--initial-election-tick-advance=false"},
	} {
		if d.chance(0.12) {
			flags = append(flags, oneOf(d, choices...))
		}
	}
	return flags
}

func (d dice) plan(key Key, length time.Duration, kinds []faults.Kind) Plan {
	p := Plan{Key: key, For: length, Kinds: kinds, Flags: d.flags(), Restart: d.chance(0.7), Stagger: d.Uint64()}
	if p.IsHarsh() {
		p.Flags = d.settings()
	}
	p.EndsUpgraded = slices.Contains(kinds, faults.KindVersions) && d.chance(0.7)
	d.recipe(kinds).fill(&p)
	return p
}
