package points

import (
	"maps"
	"math/bits"
	"slices"
)

// Coverage is a set of the points of one [Table], with a bit for each.
type Coverage []byte

// CoverageOf returns the points that have a hit.
func CoverageOf(hits []int64) Coverage {
	c := make(Coverage, (len(hits)+7)/8)
	for i, n := range hits {
		if n > 0 {
			c[i/8] |= 1 << (i % 8)
		}
	}
	return c
}

// Has reports whether the point of that number is in the set.
func (c Coverage) Has(point int) bool { return point/8 < len(c) && c[point/8]>>(point%8)&1 == 1 }

// Count returns the size of the set.
func (c Coverage) Count() (n int) {
	for _, b := range c {
		n += bits.OnesCount8(b)
	}
	return n
}

// Add adds the points of other, and returns how many of them were new.
func (c *Coverage) Add(other Coverage) (added int) {
	*c = append(*c, make(Coverage, max(0, len(other)-len(*c)))...)
	for i, b := range other {
		added += bits.OnesCount8(b &^ (*c)[i])
		(*c)[i] |= b
	}
	return added
}

// A Share says how many points of one part of the code were reached.
type Share struct {
	Name    string `json:"name"`
	Reached int    `json:"reached"`
	Points  int    `json:"points"`
}

// ByPackage parts points by import path, for [Table.Shares].
func ByPackage(p Point) string { return p.Package }

// ByFile parts points by import path and file.
func ByFile(p Point) string { return p.Package + "/" + p.File }

// ByFunction parts points by function.
func ByFunction(p Point) string { return p.Function }

// Shares sums up a coverage for each part of the code, in the order of their names.
func (t Table) Shares(c Coverage, part func(Point) string) []Share {
	parts := map[string]Share{}
	for i, p := range t {
		name := part(p)
		share := parts[name]
		share.Name = name
		share.Points++
		if c.Has(i) {
			share.Reached++
		}
		parts[name] = share
	}
	var shares []Share
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		shares = append(shares, parts[name])
	}
	return shares
}
