package traffic

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// dice is a random stream of one actor's.
type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// around returns a duration with that mean, most often a shorter one.
func (d dice) around(mean time.Duration) time.Duration {
	return time.Duration(d.ExpFloat64() * float64(mean))
}

// scaled makes every order of magnitude between least and most equally likely.
func (d dice) scaled(least, most time.Duration) time.Duration {
	return time.Duration(float64(least) * math.Pow(float64(most)/float64(least), d.Float64()))
}

// A mix is what the seed decides for a whole load. Each share is a probability, and zero leaves that feature out.
type mix struct {
	kinds []Kind
	rate  int
	plain bool // nothing is odd, and a transaction is flat, and either reads or writes

	keys      []string
	valueSize int           // of the largest values
	limit     time.Duration // after which a client stops waiting for an answer
	beat      time.Duration // on which some requests are sent, so that they meet
	// lull, unless it is zero, is how long all are busy, and then quiet, by turns. The next write
	// would cover up what a fault does to the last one.
	lull    time.Duration
	follows bool // some clients take their endpoints from the member table

	reads, deletes, txns float64 // of the requests; the rest are puts
	compactions          float64
	options              float64 // that a request has each of its options
	odd                  float64 // that an argument is at or past the edge of its range
	impatience           float64 // that a caller gives up within a round trip or two
	progress             float64 // that a watcher asks for progress
	laggards             bool    // some watchers stop reading for seconds
}

// prefix lies above nearly any other key, so that a delete of all keys from one on spares the scenario's.
const prefix = "~~/"

func drawMix(d dice, opts Options) mix {
	m := mix{
		rate:      cmp.Or(opts.Rate, DefaultRate),
		valueSize: oneOf(d, 0, 0, 0, 300, 300, 3000),
		limit:     oneOf(d, 300*time.Millisecond, time.Second, time.Second, 5*time.Second),
		beat:      oneOf(d, 20*time.Millisecond, 100*time.Millisecond),

		reads: oneOf(d, 0.15, 0.3, 0.5), deletes: oneOf(d, 0.03, 0.15, 0.25), txns: oneOf(d, 0, 0.15, 0.25),
		compactions: oneOf(d, 0, 0.005, 0.02, 0.05),
		options:     oneOf(d, 0, 0.15, 0.3),
		odd:         oneOf(d, 0, 0, 0.02, 0.06),
		impatience:  oneOf(d, 0, 0, 0.02, 0.1),
		progress:    oneOf(d, 0, 0.3, 0.8),
		laggards:    d.chance(0.4),
	}
	if opts.Plain {
		m.plain, m.odd = true, 0
	}
	m.lull, m.follows = oneOf(d, 0, 0, 300*time.Millisecond, time.Second), d.chance(0.4)
	names := []string{"a", "b", "c", "d", "aa", "e", "b/1", "f", "a\x00", "g", "b/2", "\xff", "h", "i", "j", "k"}
	for _, name := range names[:oneOf(d, 2, 4, 4, 8, len(names))] {
		m.keys = append(m.keys, prefix+name)
	}
	shares := map[Kind]float64{KV: 0.8, Watch: 0.6, Lease: 0.35, Lock: 0.15, Auth: 0.15, Kubernetes: 0.2}
	for len(m.kinds) == 0 {
		for _, kind := range Kinds() {
			if drawn := d.chance(shares[kind]); slices.Contains(opts.Kinds, kind) || drawn && slices.Contains(opts.Kinds, All) {
				m.kinds = append(m.kinds, kind)
			}
		}
	}
	return m
}

func (m mix) has(kind Kind) bool { return slices.Contains(m.kinds, kind) }
