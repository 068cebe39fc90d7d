package fuzz

import (
	"fmt"
	"slices"
	"testing"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

func TestWakeIsNoFinding(t *testing.T) {
	for _, c := range []struct{ given, want []outcome.Kind }{
		{[]outcome.Kind{outcome.Panicked, outcome.Unhealthy, outcome.Durability}, []outcome.Kind{outcome.Panicked, outcome.Durability}},
		{[]outcome.Kind{outcome.Liveness, outcome.Exited, outcome.IdleLoad}, []outcome.Kind{outcome.Exited}},
		{[]outcome.Kind{outcome.HashesDiffer, outcome.TwoClusters}, []outcome.Kind{outcome.TwoClusters}},
		{[]outcome.Kind{outcome.Liveness, outcome.Unhealthy}, []outcome.Kind{outcome.Liveness}},
		{[]outcome.Kind{outcome.WatchUnique, outcome.Liveness, outcome.Unhealthy}, []outcome.Kind{outcome.WatchUnique, outcome.Unhealthy}},
		{[]outcome.Kind{outcome.IdleLoad}, nil},
	} {
		var given []outcome.Cause
		for _, kind := range c.given {
			given = append(given, outcome.Cause{Kind: kind})
		}
		var got []outcome.Kind
		for _, one := range causesOf(given, &reports.Result{}) {
			got = append(got, one.key.kind)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.given, got, c.want)
		}
	}
}

// sight gives a campaign a run with one symptom, in which those kinds of fault struck.
func sight(t *testing.T, c *campaign, struck ...string) {
	a := attempt{input: input{scenario: parse(t, late)}, index: c.summary.Runs, result: &reports.Result{}, ingredients: struck}
	c.summary.Runs++
	c.sort(sighting{a, cause{key: causeKey{kind: outcome.Revisions}}})
}

func tally(c *campaign) (text string) {
	for _, f := range c.summary.Findings {
		text += fmt.Sprintf("%d from run %d; ", f.Count, f.Run)
	}
	return text
}

func TestOneSymptomCanHaveSeveralCauses(t *testing.T) {
	c := newCampaign(Options{})
	shrunk := func(nth int, needs ...string) {
		f := c.summary.Findings[nth]
		f.first, f.Needs = nil, needs
		c.resolveDoubts(f)
	}
	sight(t, c, "defrag", "network")
	sight(t, c, "defrag")
	sight(t, c, "point", "restart")
	if got := tally(c); got != "3 from run 1; " {
		t.Errorf("before shrinking: %s", got)
	}
	shrunk(0, "defrag")
	shrunk(1, "restart")
	sight(t, c, "restart")
	sight(t, c, "alarm")
	shrunk(2, "alarm")
	sight(t, c, "dns")
	if got := tally(c); got != "3 from run 1; 2 from run 3; 1 from run 5; " {
		t.Errorf("after shrinking: %s", got)
	}
}

func TestCommonCausesDoNotUseUpASymptom(t *testing.T) {
	c := newCampaign(Options{})
	for i, needs := range []ingredients{{"defrag", "power loss"}, {"alarm", "power loss"}, {"dns", "power loss"}} {
		sight(t, c, needs...)
		c.summary.Findings[i].first, c.summary.Findings[i].Needs = nil, needs
	}
	sight(t, c, "network", "power loss")
	sight(t, c, "network")
	if got := tally(c); got != "2 from run 1; 1 from run 2; 1 from run 3; 1 from run 5; " {
		t.Error(got)
	}
}

func TestKnownCoversOnlyItsCause(t *testing.T) {
	saved, _, err := readHeader([]byte("\ufeff" + header("hunting", "v3.7.4", cause{key: causeKey{kind: outcome.Revisions}, needs: ingredients{"defrag"}})))
	if err != nil || saved == nil {
		t.Fatalf("got %v, %v", saved, err)
	}
	c := newCampaign(Options{Known: []Known{{key: saved.key, needs: saved.needs}}})
	sight(t, c, "defrag", "network")
	sight(t, c, "network")
	if got := tally(c); got != "1 from run 2; " || c.summary.Known[0].Count != 1 {
		t.Errorf("got %s and %+v", got, c.summary.Known)
	}
}

func TestOnlyFrequentFaultsEndACampaign(t *testing.T) {
	for every, ends := range map[int]bool{1000: false, 2: true} {
		reported := 0
		c := newCampaign(Options{OnError: func(*reports.Result) error { reported++; return nil }})
		var err error
		for i := 1; i <= 50 && err == nil; i++ {
			err = c.fault(attempt{index: i * every, result: &reports.Result{}})
		}
		if err != nil != ends || reported == 0 || reported > maxFaults {
			t.Errorf("one in %d: %d were reported, and then %v", every, reported, err)
		}
	}
}
