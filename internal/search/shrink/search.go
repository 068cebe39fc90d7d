// Package shrink makes a failing run simpler, in few runs.
//
// A cut is one small change, such as dropping a fault. Most cuts do no harm, so a [Search] tries
// many at once, and looks closer only at a group that loses the failure. The package runs
// nothing itself, and knows nothing of worlds.
package shrink

import "slices"

// A Search holds the simplest value that is known to fail.
type Search[T any] struct {
	Best T
	Left int // runs
	// Try runs the candidates, and returns the first that still fails in the same way, with
	// what its run made of it. If none does, index is negative.
	Try func(candidates []T) (index int, made T)
	// Key is the same for values that make the same run. None is tried twice.
	Key func(T) string

	tried map[string]bool
}

// Cut tries each group of cuts in turn, on top of those that have held. with returns the value
// that has the given cuts, which are in ascending order.
func (s *Search[T]) Cut(groups [][]int, with func(cuts []int) T) (progress bool) {
	if s.tried == nil {
		s.tried = map[string]bool{}
	}
	var held []int
	for s.tried[s.Key(s.Best)] = true; s.Left > 0; progress = true {
		// These are the runs to make if each in turn loses the failure.
		var candidates []T
		var keys []string
		var from []int
		for i, group := range groups {
			if len(candidates) == s.Left {
				break
			}
			if cuts := union(held, group); len(cuts) > len(held) {
				candidate := with(cuts)
				if key := s.Key(candidate); !s.tried[key] && !slices.Contains(keys, key) {
					candidates, keys, from = append(candidates, candidate), append(keys, key), append(from, i)
				}
			}
		}
		if len(candidates) == 0 {
			break
		}
		at, made := s.Try(candidates)
		if at >= 0 {
			keys = keys[:at+1]
		}
		s.Left -= len(keys)
		for _, key := range keys {
			s.tried[key] = true
		}
		if at < 0 {
			break
		}
		s.Best, held, groups = made, union(held, groups[from[at]]), groups[from[at]+1:]
	}
	return progress
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Halves returns the group of all n cuts, and after each group its parts.
func Halves(n int) [][]int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return halves(all)
}

func halves(cuts []int) (groups [][]int) {
	if len(cuts) > 3 {
		return slices.Concat([][]int{cuts}, halves(cuts[:len(cuts)/2]), halves(cuts[len(cuts)/2:]))
	}
	if len(cuts) > 1 {
		groups = [][]int{cuts}
	}
	return slices.AppendSeq(groups, slices.Chunk(cuts, 1))
}

// Singles returns a group for each of n cuts.
func Singles(n int) (groups [][]int) {
	for i := range n {
		groups = append(groups, []int{i})
	}
	return groups
}
