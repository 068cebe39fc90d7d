package schedule

import (
	"slices"

	"github.com/etcdsim/etcdsim/faults"
)

// Acts returns every act that a plan can hold, in the order of their names.
func Acts() []Act {
	var acts []Act
	for _, kind := range faults.EveryKind() {
		acts = append(acts, actsOf(kind)...)
	}
	slices.Sort(acts)
	return slices.Compact(acts)
}

// LogCues returns every pattern that an intent can wait for in a member's log, sorted.
func LogCues() []string {
	var cues []string
	for _, act := range Acts() {
		cues = append(cues, linesAfter(act)...)
	}
	slices.Sort(cues)
	return slices.Compact(cues)
}
