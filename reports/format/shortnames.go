package format

import "slices"

// shortWidth is how many characters of a host's name a lane or a column has room for.
const shortWidth = 20

// shortNames cuts each long name down to the part that tells it from the most similar one.
// Names that would still read alike stay whole.
func shortNames(names []string) []string {
	short := make([]string, len(names))
	for i, name := range names {
		own, differs := []rune(name), 0
		for _, other := range names {
			if other != name {
				differs = max(differs, sharedStart(own, []rune(other)))
			}
		}
		end := min(len(own), max(shortWidth, differs+shortWidth/4))
		start := max(0, end-shortWidth)
		short[i] = string(own[start:end])
		if start > 0 {
			short[i] = "…" + short[i]
		}
		if end < len(own) {
			short[i] += "…"
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(short)))) < len(names) {
		return names
	}
	return short
}

func sharedStart(a, b []rune) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
