package simnet

import "time"

// An estimate follows the time of a round trip, as in RFC 6298. A lost
// acknowledgement makes a trip seem long, so loss slows down its own repair.
type estimate struct{ mean, deviation time.Duration }

func (e *estimate) add(sample time.Duration) {
	e.deviation += ((sample - e.mean).Abs() - e.deviation) / 4
	e.mean += (sample - e.mean) / 8
}

// timeout returns the wait before the first retransmission.
func (e *estimate) timeout() time.Duration {
	return min(e.mean+max(4*e.deviation, minTimeout), maxTimeout)
}
