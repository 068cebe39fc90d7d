package points

import "math/bits"

// Counts says about how often each point of one [Table] was hit. A point has a byte, with a
// bit for each range: 1, 2 to 3, 4 to 15, 16 to 63, and so on. One run sets at most one of them.
type Counts []byte

// CountsOf puts each number of hits into its range.
func CountsOf(hits []int64) Counts {
	c := make(Counts, len(hits))
	for i, n := range hits {
		switch {
		case n == 1:
			c[i] = 1
		case n > 1:
			c[i] = 1 << min((bits.Len64(uint64(n))+1)/2, 7)
		}
	}
	return c
}

// Add adds the ranges of other, and reports whether any was new.
func (c *Counts) Add(other Counts) (grew bool) {
	*c = append(*c, make(Counts, max(0, len(other)-len(*c)))...)
	for i, ranges := range other {
		grew = grew || ranges&^(*c)[i] != 0
		(*c)[i] |= ranges
	}
	return grew
}

// Coverage returns the points that have a hit.
func (c Counts) Coverage() Coverage {
	hits := make([]int64, len(c))
	for i, ranges := range c {
		hits[i] = int64(ranges)
	}
	return CoverageOf(hits)
}
