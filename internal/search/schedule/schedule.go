// Package schedule holds what a seed decides for "anytime" and "chaos", as plain
// values: how they are drawn and mutated. It does no I/O, and knows
// nothing of worlds or scripts.
//
// A [Plan] holds intents, such as "kill some member for 2 s". Package chaos turns
// each into steps that fit the cluster of the moment, so every plan, and any
// part of one, is something that a careful operator could have lived through.
package schedule

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/faults"
)

// A Schedule and its scenario decide a whole run.
type Schedule struct {
	Seed    uint64
	Moments []Moment `json:",omitempty"`
	Plans   []Plan   `json:",omitempty"`
}

// A Key tells one "anytime" or "chaos" of a run from the others.
type Key struct {
	Line int // of the script; zero in a scenario written in Go
	Nth  int // counts the earlier ones with that Line
}

// A Moment is the delay of one "anytime".
type Moment struct {
	Key
	Within, Delay time.Duration
	From          time.Duration // when the delay began, since the start of the run
}

// A Plan is the content of one "chaos".
type Plan struct {
	Key
	For   time.Duration
	Kinds []faults.Kind

	Flags   []string // settings of etcd, as [Settings] gives them, for the members that do not set them
	Restart bool     // the members restart at once, so that Flags hold throughout
	Stagger uint64   // spreads the starts of members that never ran; zero for none
	Intents []Intent
	Tail    time.Duration `json:",omitempty"` // a pause after the last intent
	// EndsUpgraded takes every member to the newest release after the intents.
	EndsUpgraded bool `json:",omitempty"`

	// What became of it in a run.
	Lines   []string        // the script lines that do the same
	Fired   map[Act]int     // the intents that struck
	Sprung  []int           `json:",omitempty"` // the indexes of the intents whose points fired
	Reached []time.Duration `json:",omitempty"` // when the pause of each intent began, since the start of the run
}

// An Intent is one thing that a plan means to do.
type Intent struct {
	Pause time.Duration // before it
	Act   Act
	// Who chooses among the members; see [Rank]. Leader overrules it.
	Who     uint32
	Leader  bool
	Variant uint32        // chooses among the forms of the act
	Amount  time.Duration // of a lag, a delay or a sync
	Lasts   time.Duration // until a fault is undone
	// Overlaps lets the next intents begin before this one is undone.
	Overlaps bool
	// Cue, if set, makes a fault wait for it, and then for Delay. Such an intent always overlaps.
	Cue   Cue
	Delay time.Duration
	// Aim is the point of an act that has one. While it is not set, Variant chooses it, and
	// intents with the same Focus, unless that is zero, choose in the same file.
	Aim   Aim    `json:",omitzero"`
	Focus uint32 `json:",omitempty"`
}

// Rank orders the candidates for an intent by their tags. The highest is chosen, so
// the choice stays the same when other candidates come and go.
func Rank(who, tag uint32) uint64 { return mix(uint64(who)<<32 | uint64(tag)) }

// mix is the finalizer of SplitMix64.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Clone returns a schedule that shares nothing with s, and has no record of a run.
func (s Schedule) Clone() Schedule {
	s.Moments, s.Plans = slices.Clone(s.Moments), slices.Clone(s.Plans)
	for i := range s.Plans {
		p := &s.Plans[i]
		p.Flags, p.Intents, p.Lines, p.Fired = slices.Clone(p.Flags), slices.Clone(p.Intents), nil, nil
		p.Sprung, p.Reached = nil, nil
	}
	return s
}
