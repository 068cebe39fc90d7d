package simnet

import (
	"syscall"
	"time"
)

// A trip is the fate of a segment and of its acknowledgement. Both are decided as
// the segment leaves, so a stream that loses nothing needs no timer.
type trip struct {
	arrived, acked bool
	delay, rtt     time.Duration
}

// roundTrip sends the peer one segment, with that much data that it lacks. It may end the connection with a reset.
func (c *Conn) roundTrip(now time.Time, newData int) trip {
	peer := c.peer
	out := c.host.routeData(c.remote, newData)
	if out.queued > 0 {
		c.turnAt = now.Add(out.queued)
	}
	if out.rejected {
		c.abort(now.Add(2*out.delay), syscall.ECONNRESET)
	}
	if out.to == nil {
		return trip{}
	}
	back := out.to.route(c.local)
	if out.to != peer.host || peer.lost || peer.closed && newData > 0 {
		if back.to != nil {
			c.abort(now.Add(out.delay+back.delay), syscall.ECONNRESET)
		}
		return trip{}
	}
	if back.rejected {
		peer.abort(now.Add(out.delay+2*back.delay), syscall.ECONNRESET)
	}
	return trip{arrived: true, acked: back.to != nil, delay: out.delay, rtt: out.delay + back.delay}
}

// transmit sends f once.
func (c *Conn) transmit(f *flight) (acked bool) {
	now := time.Now()
	f.state, f.resent = inFlight, !f.sentAt.IsZero()
	if !c.outdated(f) {
		f.sentAt = now
	}
	size := 0
	if !f.arrived {
		size = len(f.data)
	}
	trip := c.roundTrip(now, size)
	if !trip.arrived {
		return false
	}
	f.arrived = true
	c.deliver(now.Add(trip.delay))
	c.peer.hear(now.Add(trip.delay))
	c.peer.acknowledgedInPassing(now.Add(trip.delay))
	if trip.acked {
		c.hear(now.Add(trip.rtt))
	}
	return trip.acked
}

// outdated reports whether the peer has f and the segment after it. It then ignores f's timestamp.
func (c *Conn) outdated(f *flight) bool {
	flights := c.outbox.all()
	return f == &flights[0] && f.arrived && len(flights) > 1 && flights[1].arrived
}

// deliver gives the peer's reader what has arrived, up to the first gap.
func (c *Conn) deliver(at time.Time) {
	peer, flights := c.peer, c.outbox.all()
	for i := 0; i < len(flights) && flights[i].arrived; i++ {
		s := flights[i].segment
		flights[i].segment = segment{}
		if peer.closed || len(s.data) == 0 && !s.fin {
			continue
		}
		c.host.net.cfg.Tap(c.local, c.remote, s.data)
		s.at = peer.arrival(at)
		peer.inbox.push(s)
		peer.reader.wakeAt(s.at)
	}
}

// arrival keeps arrivals in order.
func (c *Conn) arrival(at time.Time) time.Time {
	if at.After(c.lastArrival) {
		c.lastArrival = at
	}
	return c.lastArrival
}

func (c *Conn) sendFin() {
	if !c.writeClosed {
		c.writeClosed = true
		c.send(segment{fin: true})
	}
}

// reset ends the connection with err, and tells the peer. That is not retransmitted.
func (c *Conn) reset(err syscall.Errno) {
	if c.lost {
		return
	}
	if out := c.host.route(c.remote); out.to == c.peer.host {
		c.peer.abort(time.Now().Add(out.delay), syscall.ECONNRESET)
	}
	c.abort(time.Now(), err)
}

// abort makes the host forget the connection. Data that arrived can still be read.
func (c *Conn) abort(at time.Time, err syscall.Errno) {
	if c.lost {
		return
	}
	if err == syscall.ECONNRESET && c.peer.writeClosed && c.peer.outbox.len() == 0 && c.inbox.len() > 0 {
		err = 0 // after the end of the stream, a reset is only a broken pipe
	}
	c.lost, c.lostAt, c.lostErr = true, c.arrival(at), err
	c.outbox = queue[flight]{}
	c.sendAlarm.stop()
	c.turnAlarm.stop()
	c.idleAlarm.stop()
	c.reader.wakeAt(c.lostAt)
	c.writer.wakeAt(c.lostAt)
	if c.unread == bufferSize { // a peer that waits for room finds out by sending a byte, as in a window probe
		c.unread--
		c.peer.writer.wakeAt(c.lostAt)
	}
}
