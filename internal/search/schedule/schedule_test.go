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
		record.Reached(intent, 0)
	}
	return b.Made().Clone()
}

func TestSchedulesKeepTheirBounds(t *testing.T) {
	for _, kind := range faults.EveryKind() {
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
