package simnet

import "time"

// Linux's defaults.
const (
	minTimeout    = 200 * time.Millisecond
	maxTimeout    = 2 * time.Minute
	timerSlack    = 2 * time.Millisecond // the least wait before a loss is acted on
	maxRetries    = 15
	orphanRetries = 8 // after Close, or the end of the process
	minWindow     = 2
	maxWindow     = 10
	maxSegment    = 64 << 10 // of writes that are joined while they wait
)

// A sender gets segments across, and repairs a loss in the three ways that Linux does:
//
//   - An acknowledgement covers all that has arrived. So it makes up for earlier
//     ones, and shows which segments to send again at once.
//   - When none comes, one segment goes out as a probe for one.
//   - When that fails too, the stream stalls. Only its oldest segment is sent
//     again, after a timeout that doubles each time.
type sender struct {
	outbox     queue[flight] // from the oldest segment that is not acknowledged
	window     int           // how many segments may be in flight
	threshold  int           // the window after a repair, during which it is one
	rtt        estimate
	sendAlarm  alarm
	timeoutAt  time.Time // zero until a segment goes unacknowledged
	probed     bool      // a probe was sent, or a known loss has made it needless
	retries    int
	firstRetry time.Time
}

// A flight is a segment on its way. The segment is emptied once it is delivered.
type flight struct {
	segment
	state   flightState
	sentAt  time.Time // the timestamp that the peer would echo
	resent  bool
	arrived bool
}

// A flightState is what the sender believes.
type flightState uint8

const (
	waiting  flightState = iota // to be sent, for the first time or again
	inFlight                    // sent, and not heard of
	received                    // acknowledged, but behind a gap
)

func (c *Conn) send(s segment) {
	if c.lost {
		return
	}
	if n := c.outbox.len(); n > 0 {
		if last := &c.outbox.all()[n-1]; last.sentAt.IsZero() && !s.fin && len(last.data)+len(s.data) <= maxSegment {
			last.data = append(last.data, s.data...)
			return
		}
	}
	c.outbox.push(flight{segment: s})
	c.flush()
}

// survey returns the first segment that waits, if any, and how many are in flight.
func (c *Conn) survey() (next *flight, flying int) {
	flights := c.outbox.all()
	for i := range flights {
		switch {
		case flights[i].state == inFlight:
			flying++
		case flights[i].state == waiting && next == nil:
			next = &flights[i]
		}
	}
	return next, flying
}

// flush sends what the window allows.
func (c *Conn) flush() {
	for c.outbox.len() > 0 {
		next, flying := c.survey()
		if next == nil || flying >= c.window {
			c.awaitAcknowledgement(flying)
			return
		}
		if next = c.takeTurn(next); next == nil {
			if flying > 0 {
				c.awaitAcknowledgement(flying)
			}
			return
		}
		if c.transmit(next) && c.acknowledged() {
			return
		}
	}
}

// acknowledged takes in the answer to the latest transmission. If that shows a
// loss, it sets the alarm to go on once the answer has had the time to travel.
func (c *Conn) acknowledged() (foundLoss bool) {
	c.advance(c.heard)
	flights := c.outbox.all()
	for i := range flights {
		switch f := &flights[i]; {
		case f.arrived:
			f.state = received
		case f.state == inFlight:
			f.state, foundLoss = waiting, true
		}
	}
	switch {
	case foundLoss:
		c.shrinkWindow()
		c.probed = true
		c.sendAlarm.set(c.host.net, c.heard.Add(timerSlack), c.flush)
	case len(flights) > 0: // the window grows only while it holds something back
		c.window = min(c.window+1, maxWindow)
	}
	return foundLoss
}

func (c *Conn) shrinkWindow() {
	if c.window > 1 {
		c.window, c.threshold = 1, max(c.window*7/10, minWindow)
	}
}

// acknowledgedInPassing takes in the acknowledgement that the peer's own segments carry.
func (c *Conn) acknowledgedInPassing(at time.Time) {
	if c.advance(at) && c.outbox.len() > 0 {
		c.sendAlarm.set(c.host.net, at, c.flush)
	}
}

// advance drops the segments before the first gap, for an acknowledgement that comes
// at the time at. If there are any, the timers start anew.
func (c *Conn) advance(at time.Time) bool {
	if c.outbox.len() == 0 || !c.outbox.first().arrived {
		return false
	}
	// The trip is timed from the oldest segment, or after a retransmission from the newest timestamp.
	since, resent := c.outbox.first().sentAt, false
	newest := since
	for c.outbox.len() > 0 && c.outbox.first().arrived {
		f := c.outbox.pop()
		resent = resent || f.resent
		if f.sentAt.After(newest) {
			newest = f.sentAt
		}
	}
	if resent {
		since = newest
	}
	c.rtt.add(at.Sub(since))
	c.sendAlarm.stop()
	c.window = max(c.window, c.threshold)
	c.timeoutAt, c.probed, c.retries, c.firstRetry = time.Time{}, false, 0, time.Time{}
	return true
}

func (c *Conn) awaitAcknowledgement(flying int) {
	now := time.Now()
	if c.timeoutAt.IsZero() {
		timeout := min(c.rtt.timeout()<<min(c.retries, maxRetries), maxTimeout)
		c.timeoutAt = earlier(now.Add(timeout), c.options.userDeadline(c.firstRetry))
	}
	switch {
	case c.probed:
		c.sendAlarm.set(c.host.net, c.timeoutAt, c.timeOut)
	case flying == 1: // the peer may just be delaying its acknowledgement
		c.sendAlarm.set(c.host.net, c.timeoutAt, c.probeTail)
	default:
		c.sendAlarm.set(c.host.net, earlier(now.Add(2*c.rtt.mean+timerSlack), c.timeoutAt), c.probeTail)
	}
}

// probeTail sends one segment beyond the window, or else the last one again.
func (c *Conn) probeTail() {
	c.probed, c.timeoutAt = true, time.Time{}
	f, _ := c.survey()
	if f == nil {
		f = &c.outbox.all()[c.outbox.len()-1]
	}
	if !c.transmit(f) || !c.acknowledged() {
		c.flush()
	}
}

func (c *Conn) timeOut() {
	now := time.Now()
	if c.retriedEnough(now) {
		c.abort(now, c.silenceError())
		return
	}
	if c.retries == 0 {
		c.firstRetry = now
	}
	c.retries++
	c.window, c.threshold, c.timeoutAt = 1, minWindow, time.Time{}
	flights := c.outbox.all()
	for i := range flights {
		if flights[i].state == inFlight {
			flights[i].state = waiting
		}
	}
	c.flush()
}

// retriedEnough goes by the user's timeout if there is one, and else by the count.
func (c *Conn) retriedEnough(now time.Time) bool {
	if deadline := c.options.userDeadline(c.firstRetry); !deadline.IsZero() {
		return !now.Before(deadline)
	}
	return c.retries >= maxRetries || c.closed && c.retries >= orphanRetries
}
