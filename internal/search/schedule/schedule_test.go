package schedule

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/faults"
)

func draw(seed uint64, kinds ...faults.Kind) Schedule {
	b := NewChooser(Schedule{Seed: seed})
	b.Delay(0, 5*time.Second)
	b.Delay(time.Second, time.Second)
	p, record := b.Plan(30*time.Second, kinds)
	for _, intent := range p.Intents {
		record.Reached(intent)
	}
	return b.Made().Clone()
}

func TestSchedulesKeepTheirBounds(t *testing.T) {
	for _, kind := range faults.Kinds() {
		seen := map[Act]bool{}
		for seed := range uint64(100) {
			s := draw(seed, kind)
			if !reflect.DeepEqual(s, draw(seed, kind)) {
				t.Fatalf("seed %d gives two schedules", seed)
			}
			mutant := Mutate(s, []time.Duration{time.Second, time.Hour}, seed)
			if !reflect.DeepEqual(s, draw(seed, kind)) {
				t.Fatalf("seed %d: a mutation has changed its parent", seed)
			}
			for _, m := range slices.Concat(s.Moments, mutant.Moments) {
				if m.Delay < 0 || m.Delay > m.Within {
					t.Errorf("seed %d: %+v", seed, m)
				}
			}
			for _, intent := range slices.Concat(s.Plans[0].Intents, mutant.Plans[0].Intents) {
				seen[intent.Act] = true
				if !slices.Contains(actsOf(kind), intent.Act) || intent.Pause < 0 || intent.Cue.IsSet() && !intent.Act.IsFault() {
					t.Errorf("seed %d of %s: %+v", seed, kind, intent)
				}
			}
		}
		if want := slices.Compact(actsOf(kind)); len(seen) != len(want) {
			t.Errorf("%s has only %v of %v", kind, seen, want)
		}
	}
}

func TestDelaysMixScales(t *testing.T) {
	var soon, near, late int
	for seed := range uint64(1000) {
		b := NewChooser(Schedule{Seed: seed})
		first, second := b.Delay(0, time.Minute), b.Delay(0, time.Minute)
		switch {
		case first < 10*time.Millisecond:
			soon++
		case (first - second).Abs() < time.Millisecond:
			near++
		case first > 30*time.Second:
			late++
		}
	}
	if soon < 10 || near < 10 || late < 300 {
		t.Errorf("of 1000 delays, %d are soon, %d close to another and %d late", soon, near, late)
	}
}

func TestGivenChoicesLeaveTheOthersAlone(t *testing.T) {
	free := draw(7, faults.KindDisk)
	b := NewChooser(Schedule{Seed: 7, Moments: []Moment{{Delay: time.Hour}}})
	got := b.Delay(0, 5*time.Second)
	b.Delay(time.Second, time.Second)
	if p, _ := b.Plan(30*time.Second, []faults.Kind{faults.KindDisk}); got != 5*time.Second || !slices.Equal(p.Intents, free.Plans[0].Intents) {
		t.Errorf("got the delay %v and the intents %v", got, p.Intents)
	}
}

func TestShrink(t *testing.T) {
	// It takes a crash of over 1.5 s, an isolation after it, and a late first moment.
	fails := func(s Schedule) bool {
		intents := s.Plans[0].Intents
		at := slices.IndexFunc(intents, func(s Intent) bool { return s.Act == Crash && s.Lasts > 1500*time.Millisecond })
		return at >= 0 && slices.ContainsFunc(intents[at:], func(s Intent) bool { return s.Act == Isolate }) && s.Moments[0].Delay > 1234*time.Millisecond
	}
	shrunk := 0
	for seed := range uint64(200) {
		s := draw(seed, faults.DefaultKinds()...)
		if !fails(s) {
			continue
		}
		shrunk++
		runs := 0
		s = Shrink(s, 300, func(candidates []Schedule) (int, Schedule) {
			for i, c := range candidates {
				if runs++; fails(c) {
					return i, c
				}
			}
			return -1, Schedule{}
		})
		p := s.Plans[0]
		if !fails(s) || runs > 300 || len(p.Intents) != 2 || len(p.Flags) > 0 || p.Intents[0].Lasts%time.Second != 0 || p.Intents[1].Lasts != 0 ||
			s.Moments[0].Delay%time.Second != 0 || s.Moments[1].Delay != 0 {
			t.Errorf("seed %d, after %d runs: %+v", seed, runs, s)
		}
	}
	if shrunk < 5 {
		t.Errorf("only %d schedules failed", shrunk)
	}
}
