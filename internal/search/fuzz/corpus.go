package fuzz

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/reports"
)

// These bound a campaign's memory, however long it runs.
const (
	maxCorpus    = 256
	maxLandmarks = 200
	maxOrderings = 1 << 19
	featureBits  = 1 << 22
)

// traits are what tells a run from others.
type traits struct {
	// A feature is a place in etcd's source that logged, alone and with the last
	// thing that happened to its host; or two milestones in a row.
	features  []uint32
	ordering  uint64          // of all milestones
	landmarks []time.Duration // when a host first reached a feature
}

// hash is FNV-1a, which unlike maphash is the same in every process.
func hash(h uint64, texts ...string) uint64 {
	for _, text := range texts {
		for i := range len(text) {
			h = (h ^ uint64(text[i])) * 0x100000001b3
		}
		h = (h ^ 0xff) * 0x100000001b3
	}
	return h
}

func traitsOf(events []reports.Event) traits {
	var t traits
	var previous uint64
	seen, lately := map[uint64]bool{}, map[string]string{}
	note := func(e *reports.Event, feature uint64) {
		if onHost := hash(feature, e.Host); !seen[onHost] {
			seen[onHost], t.features = true, append(t.features, uint32(feature>>32)%featureBits)
			t.landmarks = append(t.landmarks, e.At)
		}
	}
	for i := range events {
		e := &events[i]
		what := milestone(e)
		if e.Kind == reports.KindLog {
			if place := placeOf(e.Text); place != "" {
				note(e, hash(1, place))
				note(e, hash(2, place, lately[e.Host]))
			}
		}
		if what == "" {
			continue
		}
		lately[e.Host] = what
		if e.Fault != nil {
			for _, host := range e.Fault.Hosts {
				lately[host] = what
			}
		}
		now := hash(3, what, e.Host)
		note(e, hash(previous, what, e.Host))
		previous, t.ordering = now, hash(t.ordering, what, e.Host)
	}
	t.landmarks = slices.Compact(t.landmarks)
	for len(t.landmarks) > maxLandmarks {
		for i := range len(t.landmarks) / 2 {
			t.landmarks[i] = t.landmarks[2*i]
		}
		t.landmarks = t.landmarks[:len(t.landmarks)/2]
	}
	return t
}

// milestone names an event whose order among the others matters, or returns "".
func milestone(e *reports.Event) string {
	switch e.Kind {
	case reports.KindStart:
		if e.Start.HasData {
			return "restart " + e.Program
		}
		return "start " + e.Program
	case reports.KindExit, reports.KindPowerOff, reports.KindPause, reports.KindResume, reports.KindRecord, reports.KindUnrecord:
		return string(e.Kind) + e.Program
	case reports.KindFault, reports.KindHeal:
		return string(e.Kind) + e.Fault.Area
	case reports.KindLog:
		if _, elected := etcdlog.ElectionIn(e.Text); elected {
			return "leads"
		}
	}
	return ""
}

// placeOf returns the caller of a line of zap's, or else its first words without digits.
func placeOf(line string) string {
	if place, ok := etcdlog.Caller(line); ok {
		return place
	}
	return strings.Map(func(r rune) rune {
		if r >= 'g' && r <= 'z' { // no part of a number or an ID
			return r
		}
		return -1
	}, line[:min(len(line), 60)])
}

// A corpus holds the schedules that reached something new.
type corpus struct {
	reached   []uint64 // a bit for each feature
	orderings map[uint64]struct{}
	arrivals  []entry // not yet far enough behind
	entries   []entry
}

type entry struct {
	index     int
	schedule  schedule.Schedule
	landmarks []time.Duration
}

func (c *corpus) add(a attempt) {
	if c.reached == nil {
		c.reached, c.orderings = make([]uint64, featureBits/64), map[uint64]struct{}{}
	}
	if len(c.orderings) < maxOrderings {
		c.orderings[a.traits.ordering] = struct{}{}
	}
	// What lies near a failure is mostly that failure again.
	if a.result.Status != reports.Pass {
		return
	}
	novel := false
	for _, feature := range a.traits.features {
		word, bit := &c.reached[feature/64], uint64(1)<<(feature%64)
		novel, *word = novel || *word&bit == 0, *word|bit
	}
	if novel && len(a.made.Moments)+len(a.made.Plans) > 0 {
		c.arrivals = append(c.arrivals, entry{a.index, a.made.Clone(), a.traits.landmarks})
	}
}

// next returns the schedule of a run: its seed alone, or half of the time a
// mutant of an entry, the later ones being the likelier.
func (c *corpus) next(index int, seed uint64) schedule.Schedule {
	for len(c.arrivals) > 0 && c.arrivals[0].index <= index-lag {
		c.entries, c.arrivals = append(c.entries[max(0, len(c.entries)+1-maxCorpus):], c.arrivals[0]), c.arrivals[1:]
	}
	if len(c.entries) == 0 || index%2 == 0 {
		return schedule.Schedule{Seed: seed}
	}
	dice := rand.New(rand.NewPCG(hash(seed, "entry"), seed))
	e := c.entries[max(dice.IntN(len(c.entries)), dice.IntN(len(c.entries)))]
	return schedule.Mutate(e.schedule, e.landmarks, seed)
}
