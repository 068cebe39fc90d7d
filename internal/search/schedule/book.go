package schedule

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/faults"
)

// A Book makes the choices of one run, and records them. Those that it was
// given come first, and the seed decides the rest. It is safe for concurrent use.
type Book struct {
	mu          sync.Mutex
	given, made Schedule
	line        int
}

// NewBook returns a book for a run with the seed and the choices of given.
func NewBook(given Schedule) *Book { return &Book{given: given, made: Schedule{Seed: given.Seed}} }

// At says which line of a script asks for the next choice.
func (b *Book) At(line int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.line = line
}

// next returns the key of a choice, and its dice. Those depend on how many
// choices came before and not on the line, so a comment changes no run.
func (b *Book) next() (Key, dice) {
	key := Key{Line: b.line}
	b.line = 0
	for _, m := range b.made.Moments {
		if m.Line == key.Line {
			key.Nth++
		}
	}
	for _, p := range b.made.Plans {
		if p.Line == key.Line {
			key.Nth++
		}
	}
	return key, newDice(b.made.Seed, uint64(len(b.made.Moments))<<32|uint64(len(b.made.Plans)))
}

// Delay chooses a delay of at most within, which begins now.
func (b *Book) Delay(now, within time.Duration) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	key, d := b.next()
	m := Moment{Key: key, Within: within, From: now}
	if at := slices.IndexFunc(b.given.Moments, func(m Moment) bool { return m.Key == key }); at >= 0 {
		m.Delay = min(b.given.Moments[at].Delay, within)
	} else {
		m.Delay = d.delay(m, b.made.Moments)
	}
	b.made.Moments = append(b.made.Moments, m)
	return m.Delay
}

// Plan chooses a plan. kinds must hold at least one of [faults.Kinds].
func (b *Book) Plan(length time.Duration, kinds []faults.Kind) (Plan, *Record) {
	b.mu.Lock()
	defer b.mu.Unlock()
	key, d := b.next()
	var p Plan
	if at := slices.IndexFunc(b.given.Plans, func(p Plan) bool { return p.Key == key }); at >= 0 {
		p = b.given.Plans[at]
	} else {
		p = d.plan(key, length, kinds)
	}
	made := p
	made.Steps, made.Lines, made.Fired = nil, nil, map[Act]int{}
	b.made.Plans = append(b.made.Plans, made)
	return p, &Record{b, len(b.made.Plans) - 1}
}

// Made returns the choices so far. A plan holds only the steps that were reached.
func (b *Book) Made() Schedule {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.made.Clone()
	for i, p := range b.made.Plans {
		s.Plans[i].Lines, s.Plans[i].Fired = slices.Clone(p.Lines), maps.Clone(p.Fired)
	}
	return s
}

// A Record is where a world notes what becomes of a plan.
type Record struct {
	book *Book
	plan int
}

func (r *Record) edit(change func(*Plan)) {
	r.book.mu.Lock()
	defer r.book.mu.Unlock()
	change(&r.book.made.Plans[r.plan])
}

// Reached notes that a step has had its turn.
func (r *Record) Reached(s Step) { r.edit(func(p *Plan) { p.Steps = append(p.Steps, s) }) }

// Did notes a script line that was performed.
func (r *Record) Did(line string) { r.edit(func(p *Plan) { p.Lines = append(p.Lines, line) }) }

// Fired notes that a step struck.
func (r *Record) Fired(act Act) { r.edit(func(p *Plan) { p.Fired[act]++ }) }
