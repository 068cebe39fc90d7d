package schedule

import (
	"slices"
	"time"
)

// Mutate returns a schedule near s, which seed picks. landmarks are times at
// which something happened when s ran; a moment may be moved onto one.
func Mutate(s Schedule, landmarks []time.Duration, seed uint64) Schedule {
	d := newDice(seed, 1<<63)
	s = s.Clone()
	// Under the same seed, the run stays the same up to the first change.
	if d.chance(0.2) || len(s.Moments)+len(s.Plans) == 0 {
		s.Seed = seed
	}
	for again := len(s.Moments)+len(s.Plans) > 0; again; again = d.chance(0.5) {
		if len(s.Plans) == 0 || len(s.Moments) > 0 && d.chance(0.5) {
			d.move(&s.Moments[d.IntN(len(s.Moments))], s.Moments, landmarks)
		} else {
			d.alter(&s.Plans[d.IntN(len(s.Plans))])
		}
	}
	return s
}

func (d dice) move(m *Moment, all []Moment, landmarks []time.Duration) {
	reachable := slices.DeleteFunc(slices.Clone(landmarks), func(at time.Duration) bool { return at < m.From || at > m.From+m.Within })
	switch roll := d.IntN(4); {
	case roll < 2 && len(reachable) > 0:
		m.Delay = oneOf(d, reachable...) - m.From + oneOf(d, 0, d.nudge()/10)
	case roll == 2:
		m.Delay += d.nudge()
	default:
		m.Delay = d.delay(*m, all)
	}
	m.Delay = tidy(min(max(m.Delay, 0), m.Within))
}

func (d dice) alter(p *Plan) {
	m := d.recipe(p.Kinds)
	defer m.fill(p)
	if len(p.Intents) == 0 {
		return
	}
	at := d.IntN(len(p.Intents))
	switch s := &p.Intents[at]; d.IntN(8) {
	case 0, 1:
		p.Intents = p.Intents[:at+1]
	case 2, 3:
		m.cues = 0.7
		p.Intents = slices.Insert(p.Intents, at, m.intents()...)
	case 4:
		p.Intents = slices.Delete(p.Intents, at, at+1)
	case 5:
		s.Pause, s.Lasts = max(0, s.Pause+d.nudge()), m.lasts()
	case 6:
		s.Who, s.Variant, s.Aim = d.Uint32(), d.Uint32(), Aim{}
	default:
		p.Flags, p.Stagger = d.flags(), d.Uint64()
		if p.IsHarsh() {
			p.Flags = d.settings()
		}
	}
}
