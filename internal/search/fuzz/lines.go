package fuzz

import (
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// mayDrop reports whether a hunt's finding would still accuse etcd without one of its lines.
func mayDrop(line string, all []string, kind outcome.Kind) bool {
	has := func(prefix string) bool {
		return slices.ContainsFunc(all, func(other string) bool { return strings.HasPrefix(other, prefix) })
	}
	switch {
	case strings.HasPrefix(line, "stall "), strings.HasPrefix(line, "eventually healthy "):
		return true
	case strings.HasPrefix(line, "oracles"): // the file must still check something on an etcd that lacks the bug
		return has("load stop")
	case line == "unstall":
		return kind.IsBreach() || !has("stall ")
	case strings.HasPrefix(line, "sleep "), line == "eventually converged":
		// A cluster that is not given time to heal fails any assertion, but may breach nothing.
		return kind.IsBreach()
	}
	return false
}

// joinSleeps makes one line of sleeps that follow each other.
func joinSleeps(lines []string) (joined []string) {
	var before time.Duration
	for _, line := range lines {
		text, isSleep := strings.CutPrefix(line, "sleep ")
		length, err := time.ParseDuration(text)
		switch {
		case !isSleep || err != nil:
			before, joined = 0, append(joined, line)
		case before == 0:
			before, joined = length, append(joined, line)
		default:
			before += length
			joined[len(joined)-1] = "sleep " + before.String()
		}
	}
	return joined
}
