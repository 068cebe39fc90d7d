package fuzz

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/points"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
)

const (
	maxCorpus = 256
	// setupMutants is the share of a hunt's mutants that have another setup.
	setupMutants = 0.3
)

// A corpus holds the inputs that reached something new.
type corpus struct {
	reached  []uint64 // a bit for each feature
	counts   points.Counts
	stored   []input // of an earlier campaign, and not run again yet
	arrivals []entry // not yet far enough behind
	entries  []entry
}

type entry struct {
	input
	index     int
	landmarks []time.Duration
}

// add keeps a run if it has reached something new.
func (c *corpus) add(a attempt) {
	if c.reached == nil {
		c.reached = make([]uint64, featureBits/64)
	}
	novel := c.counts.Add(a.traits.counts)
	for _, feature := range a.traits.features {
		word, bit := &c.reached[feature/64], uint64(1)<<(feature%64)
		novel, *word = novel || *word&bit == 0, *word|bit
	}
	if novel && (a.setup != nil || len(a.made.Moments)+len(a.made.Plans) > 0) {
		c.arrivals = append(c.arrivals, entry{input{a.setup, a.scenario, a.made.Clone()}, a.index, a.traits.landmarks})
	}
}

// next returns the input of every second run: a stored one, or else a mutant of an
// entry, the later ones being the likelier. It returns none for a run that its seed decides alone.
func (c *corpus) next(index int, seed uint64) (*input, error) {
	for len(c.arrivals) > 0 && c.arrivals[0].index <= index-lag {
		c.entries, c.arrivals = append(c.entries[max(0, len(c.entries)+1-maxCorpus):], c.arrivals[0]), c.arrivals[1:]
	}
	if index%2 == 0 || len(c.entries)+len(c.stored) == 0 {
		return nil, nil
	}
	if len(c.stored) > 0 {
		in := c.stored[0]
		c.stored = c.stored[1:]
		return &in, nil
	}
	dice := rand.New(rand.NewPCG(hash(seed, "entry"), seed))
	e := c.entries[max(dice.IntN(len(c.entries)), dice.IntN(len(c.entries)))]
	if e.setup == nil || len(e.given.Plans) > 0 && dice.Float64() >= setupMutants {
		return &input{e.setup, e.scenario, schedule.Mutate(e.given, e.landmarks, seed)}, nil
	}
	mutant, err := e.under(e.setup.Mutate(seed))
	mutant.given.Seed = seed
	return &mutant, err
}

// inputs returns what is worth keeping for another campaign, the newest last.
func (c *corpus) inputs() []input {
	all := append([]input(nil), c.stored...)
	for _, e := range slices.Concat(c.entries, c.arrivals) {
		all = append(all, e.input)
	}
	return all[max(0, len(all)-maxCorpus):]
}
