package fuzz

import (
	"cmp"
	"context"
	"slices"
)

const (
	// maxVariants is how many findings one symptom can give, but for runs that lack what all of those need.
	maxVariants = 3
	// maxDoubts is how many later runs a finding keeps until it is shrunk.
	maxDoubts = 12
)

// sort counts a sighting for what it belongs to, or makes a finding of it. It belongs to a
// finding with its symptom if its run had all that the finding needs.
func (c *campaign) sort(s sighting) {
	known, variants := c.summary.Known, c.variants[s.cause.key]
	if at := slices.IndexFunc(known, func(k Known) bool { return k.covers(s) }); at >= 0 {
		known[at].Count++
		return
	}
	for _, f := range variants {
		if f.first != nil { // what it needs is not known yet
			f.Count++
			f.doubt(s)
			return
		}
		if s.ingredients.include(f.Needs) {
			f.Count++
			return
		}
	}
	var needs []ingredients
	var count *int
	for i := range known {
		if known[i].key == s.cause.key {
			needs, count = append(needs, known[i].needs), &known[i].Count
		}
	}
	for _, f := range slices.Backward(variants) {
		needs, count = append(needs, f.Needs), &f.Count
	}
	if c.hasEnough() || len(needs) >= maxVariants && s.ingredients.include(common(needs)) {
		if count != nil {
			*count++
		}
		return
	}
	f := newFinding(s)
	c.variants[s.cause.key], c.summary.Findings = append(variants, f), append(c.summary.Findings, f)
	if c.OnSighting != nil {
		c.OnSighting(f)
	}
}

func (c *campaign) hasEnough() bool { return c.Findings > 0 && len(c.summary.Findings) >= c.Findings }

// doubt keeps the sightings with the fewest ingredients, which are the likeliest to lack what f needs.
func (f *Finding) doubt(s sighting) {
	alike := func(other sighting) bool { return slices.Equal(other.ingredients, s.ingredients) }
	if alike(*f.first) || slices.ContainsFunc(f.doubts, alike) {
		return
	}
	f.doubts = append(f.doubts, s)
	slices.SortStableFunc(f.doubts, func(a, b sighting) int { return cmp.Compare(len(a.ingredients), len(b.ingredients)) })
	f.doubts = f.doubts[:min(len(f.doubts), maxDoubts)]
}

// waiting returns the findings that are not shrunk yet, the rarest first.
func (c *campaign) waiting() []*Finding {
	list := slices.DeleteFunc(slices.Clone(c.summary.Findings), func(f *Finding) bool { return f.first == nil })
	slices.SortStableFunc(list, func(a, b *Finding) int { return cmp.Compare(a.Count, b.Count) })
	return list
}

// shrinkIfDue gives shrinking about a third of all runs. It goes by runs and not by the
// clock, so that a campaign can be repeated.
func (c *campaign) shrinkIfDue(ctx context.Context) error {
	if 2*c.summary.ShrinkRuns+c.ShrinkRuns > c.summary.Runs {
		return nil
	}
	if waiting := c.waiting(); len(waiting) > 0 {
		return c.finish(ctx, waiting[0], c.ShrinkRuns)
	}
	return nil
}

// shrinkTheRest shares the runs of five findings among all that wait, but leaves each a few.
func (c *campaign) shrinkTheRest(ctx context.Context) error {
	until := c.summary.ShrinkRuns + 5*c.ShrinkRuns
	for waiting := c.waiting(); len(waiting) > 0; waiting = c.waiting() {
		share := (until - c.summary.ShrinkRuns) / len(waiting)
		if err := c.finish(ctx, waiting[0], min(max(share, c.ShrinkRuns/3), c.ShrinkRuns)); err != nil {
			return err
		}
	}
	return nil
}

// finish shrinks a finding and hands it over. Then it is clear which of its doubts are others.
func (c *campaign) finish(ctx context.Context, f *Finding, budget int) error {
	if c.OnShrink != nil {
		c.OnShrink(f)
	}
	c.summary.ShrinkRuns += c.shrink(ctx, f, budget)
	if c.OnFinding != nil {
		if err := c.OnFinding(f); err != nil {
			return err
		}
	}
	c.resolveDoubts(f)
	return nil
}

func (c *campaign) resolveDoubts(f *Finding) {
	doubts := f.doubts
	f.doubts, f.Count = nil, f.Count-len(doubts)
	slices.SortFunc(doubts, func(a, b sighting) int { return cmp.Compare(a.index, b.index) })
	for _, s := range doubts {
		c.sort(s)
	}
}
