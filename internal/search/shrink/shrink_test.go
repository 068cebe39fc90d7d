package shrink

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
)

// draw returns the schedule of a seed, as a run in which all of it struck would have made it.
func draw(seed uint64) schedule.Schedule {
	b := schedule.NewChooser(schedule.Schedule{Seed: seed})
	b.Delay(0, 5*time.Second)
	b.Delay(time.Second, time.Second)
	p, _ := b.Plan(30*time.Second, faults.DefaultKinds())
	s := b.Made()
	s.Plans[0] = p
	return played(s)
}

func played(s schedule.Schedule) schedule.Schedule {
	s = s.Clone()
	p := &s.Plans[0]
	p.Fired = map[schedule.Act]int{}
	var now time.Duration
	for _, intent := range p.Intents {
		p.Fired[intent.Act]++
		p.Reached = append(p.Reached, now)
		now += intent.Pause
	}
	return s
}

// shrinker counts its runs.
func shrinker(s schedule.Schedule, fails func(schedule.Schedule) bool, runs *int) *Shrinker {
	sh := New(s, func(candidates []schedule.Schedule) (int, schedule.Schedule) {
		for i, c := range candidates {
			if *runs++; fails(c) {
				return i, played(c)
			}
		}
		return -1, schedule.Schedule{}
	})
	sh.Left = 300
	return sh
}

func TestSchedulesShrinkInFewRuns(t *testing.T) {
	// It takes a crash of over 1.5 s, an isolation after it, and a late first moment.
	fails := func(s schedule.Schedule) bool {
		intents := s.Plans[0].Intents
		at := slices.IndexFunc(intents, func(s schedule.Intent) bool { return s.Act == schedule.Crash && s.Lasts > 1500*time.Millisecond })
		return at >= 0 && slices.ContainsFunc(intents[at:], func(s schedule.Intent) bool { return s.Act == schedule.Isolate }) &&
			s.Moments[0].Delay > 1234*time.Millisecond
	}
	shrunk := 0
	for seed := range uint64(200) {
		s, runs := draw(seed), 0
		if !fails(s) {
			continue
		}
		shrunk++
		sh := shrinker(s, fails, &runs)
		sh.Thin(0)
		sh.Polish()
		s = sh.Best
		p := s.Plans[0]
		if !fails(s) || runs > 70 || runs != 300-sh.Left || len(p.Intents) != 2 || len(p.Flags) > 0 || p.Tail != 0 ||
			p.Intents[0].Lasts%time.Second != 0 || p.Intents[1].Lasts != 0 || s.Moments[0].Delay%time.Second != 0 || s.Moments[1].Delay != 0 {
			t.Errorf("seed %d, after %d runs: %+v", seed, runs, s)
		}
	}
	if shrunk < 5 {
		t.Errorf("only %d schedules failed", shrunk)
	}
}

func TestTimeOutlivesTheFaultsThatTookIt(t *testing.T) {
	runs := 0
	sh := shrinker(draw(1), func(s schedule.Schedule) bool { return pauses(s) > 12*time.Second }, &runs)
	sh.Thin(0)
	if p := sh.Best.Plans[0]; len(p.Intents) > 0 || p.Tail <= 12*time.Second {
		t.Errorf("got %+v", p)
	}
}

func TestTheFirstRunEndsAtTheFailure(t *testing.T) {
	const failedAt = 9 * time.Second
	whole, runs := draw(1), 0
	sh := shrinker(whole, func(schedule.Schedule) bool { return true }, &runs)
	sh.Left = 1
	sh.Thin(failedAt)
	p := sh.Best.Plans[0]
	if length := pauses(sh.Best); runs != 1 || length < failedAt || length > failedAt+time.Second || !slices.Equal(p.Intents, whole.Plans[0].Intents[:len(p.Intents)]) {
		t.Errorf("after %d runs it lasts %v: %+v", runs, length, p)
	}
}

func TestNoValueIsTriedTwice(t *testing.T) {
	var tried []string
	s := Search[[]int]{Left: 100, Key: func(cuts []int) string { return fmt.Sprint(cuts) }, Try: func(candidates [][]int) (int, []int) {
		for i, cuts := range candidates {
			if tried = append(tried, fmt.Sprint(cuts)); !slices.Contains(cuts, 41) {
				return i, cuts
			}
		}
		return -1, nil
	}}
	s.Cut(Halves(64), slices.Clone)
	slices.Sort(tried)
	if len(s.Best) != 63 || len(tried) > 13 || len(slices.Compact(slices.Clone(tried))) != len(tried) {
		t.Errorf("%d cuts have held, after %q", len(s.Best), tried)
	}
}
