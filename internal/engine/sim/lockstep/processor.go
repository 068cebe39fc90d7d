package lockstep

import "time"

// timeSlice is how much a process may owe before one of its goroutines waits for that.
const timeSlice = 500 * time.Microsecond

// A Processor makes a process pay for the points that it passes. Its goroutines take turns on
// it, so a busy one holds up the others. The zero value charges nothing.
type Processor struct {
	point time.Duration
	owed  time.Duration
	busy  time.Time // until when it works on what was paid for
}

// SetPointTime sets what each point costs.
func (p *Processor) SetPointTime(d time.Duration) {
	if d != p.point {
		p.point, p.owed = d, 0
	}
}

// IsSlow reports whether points cost anything.
func (p *Processor) IsSlow() bool { return p.point > 0 }

// Charge counts one point, and reports whether it is time to pay.
func (p *Processor) Charge() bool {
	p.owed += p.point
	return p.owed >= timeSlice
}

// Pay holds the calling goroutine until the processor has done all that was charged.
func (p *Processor) Pay() {
	if now := time.Now(); p.busy.Before(now) {
		p.busy = now
	}
	p.busy, p.owed = p.busy.Add(p.owed), 0
	time.Sleep(time.Until(p.busy))
}

// ArmAll arms those of a package's counts that are wanted, and disarms the others.
func ArmAll(counts []int64, wanted func(count *int64) bool) {
	for i := range counts {
		counts[i] &^= Armed
		if wanted(&counts[i]) {
			counts[i] |= Armed
		}
	}
}
