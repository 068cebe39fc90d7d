package schedule

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/faults"
)

// A Chooser makes the choices of one run, and records them. Those that it was
// given come first, and the seed decides the rest. It is safe for concurrent use.
type Chooser struct {
	mu          sync.Mutex
	given, made Schedule
	line        int
}

// NewChooser returns a chooser for a run with the seed and the choices of given.
func NewChooser(given Schedule) *Chooser {
	return &Chooser{given: given, made: Schedule{Seed: given.Seed}}
}

// At says which line of a script asks for the next choice.
func (c *Chooser) At(line int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.line = line
}

// next returns the key of a choice, and its dice. Those depend on how many
// choices came before and not on the line, so a comment changes no run.
func (c *Chooser) next() (Key, dice) {
	key := Key{Line: c.line}
	c.line = 0
	for _, m := range c.made.Moments {
		if m.Line == key.Line {
			key.Nth++
		}
	}
	for _, p := range c.made.Plans {
		if p.Line == key.Line {
			key.Nth++
		}
	}
	return key, newDice(c.made.Seed, uint64(len(c.made.Moments))<<32|uint64(len(c.made.Plans)))
}

// Delay chooses a delay of at most within, which begins now.
func (c *Chooser) Delay(now, within time.Duration) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	key, d := c.next()
	m := Moment{Key: key, Within: within, From: now}
	if at := slices.IndexFunc(c.given.Moments, func(m Moment) bool { return m.Key == key }); at >= 0 {
		m.Delay = min(c.given.Moments[at].Delay, within)
	} else {
		m.Delay = d.delay(m, c.made.Moments)
	}
	c.made.Moments = append(c.made.Moments, m)
	return m.Delay
}

// Plan chooses a plan. kinds must hold at least one of [faults.Kinds].
func (c *Chooser) Plan(length time.Duration, kinds []faults.Kind) (Plan, *Record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key, d := c.next()
	var p Plan
	if at := slices.IndexFunc(c.given.Plans, func(p Plan) bool { return p.Key == key }); at >= 0 {
		p = c.given.Plans[at]
	} else {
		p = d.plan(key, length, kinds)
	}
	made := p
	made.Intents, made.Lines, made.Sprung, made.Reached, made.Fired = nil, nil, nil, nil, map[Act]int{}
	c.made.Plans = append(c.made.Plans, made)
	return p, &Record{c, len(c.made.Plans) - 1}
}

// Made returns the choices so far. A plan holds only the intents that were reached.
func (c *Chooser) Made() Schedule {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.made.Clone()
	for i, p := range c.made.Plans {
		s.Plans[i].Lines, s.Plans[i].Fired = slices.Clone(p.Lines), maps.Clone(p.Fired)
		s.Plans[i].Sprung, s.Plans[i].Reached = slices.Clone(p.Sprung), slices.Clone(p.Reached)
	}
	return s
}

// A Record is where a world notes what becomes of a plan.
type Record struct {
	chooser *Chooser
	plan    int
}

func (r *Record) edit(change func(*Plan)) {
	r.chooser.mu.Lock()
	defer r.chooser.mu.Unlock()
	change(&r.chooser.made.Plans[r.plan])
}

// Reached notes that an intent has had its turn.
func (r *Record) Reached(s Intent, at time.Duration) {
	r.edit(func(p *Plan) { p.Intents, p.Reached = append(p.Intents, s), append(p.Reached, at) })
}

// Did notes a script line that was performed.
func (r *Record) Did(line string) { r.edit(func(p *Plan) { p.Lines = append(p.Lines, line) }) }

// Fired notes that an intent struck.
func (r *Record) Fired(act Act) { r.edit(func(p *Plan) { p.Fired[act]++ }) }

// DropFlags notes that the plan's settings play no part.
func (r *Record) DropFlags() { r.edit(func(p *Plan) { p.Flags = nil }) }
