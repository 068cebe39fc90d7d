package fuzz

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// knownSeeds is how many seeds a file without a saved cause gets to show one. A patch
// to etcd changes what its own seed does.
const knownSeeds = 3

// A Known is a cause that a campaign only counts.
type Known struct {
	Path  string
	Cause string // one line
	Count int    // of the runs that failed this way

	key   causeKey
	needs ingredients
}

// ReadKnown returns the cause in the header of a finding. A file that has none is run, and
// gives the causes of its known bug or else of its failure, if it has any on this etcd.
func ReadKnown(ctx context.Context, r *runner.Runner, path string) ([]Known, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	saved, line, err := readHeader(source)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: the cause is damaged: %w; restore the line, or remove it to have the file run", path, line, err)
	}
	if saved != nil {
		return []Known{{Path: path, Cause: saved.title, key: saved.key, needs: saved.needs}}, nil
	}
	s, err := runner.Parse(path, source)
	if err != nil {
		return nil, err
	}
	expectsBug := slices.ContainsFunc(s.Script.Lines, func(l script.Line) bool { return l.Commands[0] == "known-bug" })
	for i := range uint64(knownSeeds) {
		var given []outcome.Cause
		result := r.Run(ctx, runner.Job{Scenario: s, Seed: max(s.Script.Seed, 1) + i, Causes: &given})
		if result.KnownBug == "" && (expectsBug || result.Status != reports.Fail) {
			continue
		}
		var known []Known
		for _, c := range causesOf(given, result) {
			known = append(known, Known{Path: path, Cause: c.title, key: c.key})
		}
		return known, nil
	}
	return nil, ctx.Err()
}

// covers reports whether a sighting is this cause. A panic's place names its bug well enough, whatever led there.
func (k Known) covers(s sighting) bool {
	return k.key == s.cause.key && (k.key.frames != "" || s.ingredients.include(k.needs))
}
