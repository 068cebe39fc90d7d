package simnet

import "time"

// A keeper probes a connection that has been silent for too long. Traffic only
// notes the time, so a connection costs one timer in each period of keep-alive.
type keeper struct {
	heard      time.Time // when the peer last sent data or an acknowledgement
	unanswered int       // probes since then
	idleAlarm  alarm
}

func (c *Conn) hear(at time.Time) { c.heard, c.unanswered = at, 0 }

func (c *Conn) idleTime() time.Duration { return time.Duration(c.options.keepIdle) * time.Second }

// watchIdle sets the alarm for the first probe.
func (c *Conn) watchIdle() {
	if c.options.keepAlive == 0 || c.closed || c.lost {
		c.idleAlarm.stop()
		return
	}
	c.idleAlarm.set(c.host.net, c.heard.Add(c.idleTime()), c.checkIdle)
}

func (c *Conn) checkIdle() {
	now := time.Now()
	switch {
	case c.outbox.len() > 0: // retransmission decides
		c.idleAlarm.set(c.host.net, now.Add(c.idleTime()), c.checkIdle)
	case now.Sub(c.heard) < c.idleTime():
		c.watchIdle()
	case c.probedEnough(now):
		c.reset(c.silenceError())
	default:
		c.probe(now)
	}
}

// probedEnough goes by the user's timeout if there is one, and else by the count.
func (c *Conn) probedEnough(now time.Time) bool {
	if deadline := c.options.userDeadline(c.heard); !deadline.IsZero() {
		return c.unanswered > 0 && !now.Before(deadline)
	}
	return c.unanswered >= c.options.keepCount
}

func (c *Conn) probe(now time.Time) {
	trip := c.roundTrip(now, 0)
	switch {
	case c.lost:
	case trip.acked:
		c.hear(now.Add(trip.rtt))
		c.watchIdle()
	default:
		c.unanswered++
		c.idleAlarm.set(c.host.net, now.Add(time.Duration(c.options.keepInterval)*time.Second), c.checkIdle)
	}
}
