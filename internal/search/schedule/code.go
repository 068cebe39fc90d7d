package schedule

import (
	"slices"
	"time"
)

// The acts of the kind code. Each arms a point and returns at once. Amount is the length of its stall.
const (
	StallAt     Act = "stall at a point"
	SlowAt      Act = "slow point"            // it stalls on every hit, for Lasts
	CrashAt     Act = "crash at a point"      // after the stall; the member is down for Lasts
	PowerLossAt Act = "power loss at a point" // likewise
)

func codeActs() []Act { return []Act{StallAt, SlowAt, CrashAt, PowerLossAt} }

// AtPoint reports whether the act is of the kind code.
func (a Act) AtPoint() bool { return slices.Contains(codeActs(), a) }

// A codeRecipe is how hard one plan leans on points.
type codeRecipe struct {
	volley  int           // how many it arms at a time
	longest time.Duration // of its stalls
	slows   float64       // the share of stalls that repeat
	kills   float64       // how many of a volley kill, on average
	focus   uint32        // see Intent.Focus
}

func (d dice) codeRecipe() *codeRecipe {
	return &codeRecipe{
		volley:  oneOf(d, 5, 12, 30),
		longest: oneOf(d, 20*time.Millisecond, 300*time.Millisecond, 300*time.Millisecond, 3*time.Second),
		slows:   oneOf(d, 0.05, 0.2, 0.5),
		kills:   oneOf(d, 0, 0.3, 1, 2),
		focus:   oneOf(d, 0, d.Uint32()),
	}
}

// volley returns intents that arm points at one instant. Only the first has a pause, so the
// others can be dropped without a change to the run.
func (m recipe) volley() []Intent {
	c := m.code
	intents, focus := make([]Intent, c.volley), oneOf(m.dice, 0, c.focus, m.Uint32())
	for i := range intents {
		s := Intent{Act: StallAt, Who: m.Uint32(), Leader: m.chance(0.35), Variant: m.Uint32(), Focus: oneOf(m.dice, 0, focus, focus)}
		s.Amount = m.scaled(60*time.Microsecond, c.longest) // the shortest become yields
		switch {
		case m.chance(c.kills / float64(c.volley)):
			s.Act, s.Lasts = oneOf(m.dice, CrashAt, PowerLossAt), m.scaled(10*time.Millisecond, 2*time.Second)
			s.Amount = oneOf(m.dice, s.Amount, m.scaled(time.Millisecond, 500*time.Millisecond))
		case m.chance(c.slows):
			s.Act, s.Lasts = SlowAt, m.scaled(50*time.Millisecond, 5*time.Second)
			s.Amount = min(s.Amount, m.scaled(time.Millisecond, time.Second))
		}
		intents[i] = s
	}
	intents[0].Pause = m.scaled(200*time.Millisecond, 2*time.Second)
	return intents
}

// Aimed notes the point of the latest intent that was reached, so that a schedule which is
// made from this run aims there too. It returns the function to call if the point fires.
func (r *Record) Aimed(aim Aim) (fired func()) {
	var at int
	r.edit(func(p *Plan) {
		at = len(p.Intents) - 1
		p.Intents[at].Aim, p.Intents[at].Variant = aim, 0
	})
	return func() {
		r.edit(func(p *Plan) {
			p.Sprung = append(p.Sprung, at)
			p.Fired[p.Intents[at].Act]++
		})
	}
}
