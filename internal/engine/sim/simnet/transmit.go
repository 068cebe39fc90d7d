package simnet

import (
	"syscall"
	"time"
)

// Linux's defaults.
const (
	minTimeout = 200 * time.Millisecond
	maxTimeout = 2 * time.Minute
	maxRetries = 15
	window     = 10 // segments that may be on their way without an acknowledgement
)

// A sender gets segments across, in order. When a segment is stopped, the stream
// stalls until a retransmission passes both ways. When only its acknowledgement is,
// the rest of a window may follow it before the first timeout.
type sender struct {
	outbox  queue[segment]
	retries int
	room    int // left in that window
	stalled bool
}

func (c *Conn) send(s segment) {
	if c.lost {
		return
	}
	if c.room > 0 && c.outbox.len() == 1 && c.outbox.first().isProbe() {
		c.room--
		if c.transmit(&s); s.isProbe() || c.lost {
			return
		}
	}
	c.outbox.push(s)
	if !c.stalled {
		c.flush()
	}
}

func (c *Conn) sendFin() {
	if !c.writeClosed {
		c.writeClosed = true
		c.send(segment{fin: true})
	}
}

// sendReset is not retransmitted.
func (c *Conn) sendReset() {
	if c.lost {
		return
	}
	if out := c.host.route(c.remote); out.to == c.peer.host {
		c.peer.abort(time.Now().Add(out.delay), syscall.ECONNRESET)
	}
	c.abort(time.Now(), syscall.ECONNRESET)
}

// probe is TCP's keep-alive.
func (c *Conn) probe() {
	c.host.net.mu.Lock()
	defer c.host.net.mu.Unlock()
	if !c.closed {
		c.send(segment{})
	}
}

func (c *Conn) flush() {
	for c.outbox.len() > 0 {
		acked := c.transmit(c.outbox.first())
		switch {
		case c.lost:
			return
		case !acked:
			c.stall()
			return
		}
		c.outbox.pop()
		c.retries = 0
	}
}

// transmit sends s once. If s arrives, a probe is all that is left of it.
func (c *Conn) transmit(s *segment) (acked bool) {
	now, peer := time.Now(), c.peer
	out := c.host.route(c.remote)
	if out.rejected {
		c.abort(now.Add(2*out.delay), syscall.ECONNRESET)
	}
	if out.to == nil {
		return false
	}
	back := out.to.route(c.local)
	if out.to != peer.host || peer.lost || peer.closed && len(s.data) > 0 {
		if back.to != nil {
			c.abort(now.Add(out.delay+back.delay), syscall.ECONNRESET)
		}
		return false
	}
	if !peer.closed && !s.isProbe() {
		c.host.net.cfg.Tap(c.local, c.remote, s.data)
		s.at = peer.arrival(now.Add(out.delay))
		peer.inbox.push(*s)
		peer.reader.wakeAt(s.at)
	}
	*s = segment{}
	if back.rejected {
		peer.abort(now.Add(out.delay+2*back.delay), syscall.ECONNRESET)
	}
	return back.to != nil
}

// arrival keeps arrivals in order.
func (c *Conn) arrival(at time.Time) time.Time {
	if at.After(c.lastArrival) {
		c.lastArrival = at
	}
	return c.lastArrival
}

func (c *Conn) stall() {
	if c.retries == maxRetries {
		c.abort(time.Now(), syscall.ETIMEDOUT)
		return
	}
	if c.stalled = true; c.retries == 0 {
		c.room = window - 1
	}
	c.host.net.cfg.AfterFunc(min(minTimeout<<c.retries, maxTimeout), func() {
		c.host.net.mu.Lock()
		defer c.host.net.mu.Unlock()
		c.stalled, c.room = false, 0
		c.flush()
	})
	c.retries++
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
	c.outbox = queue[segment]{}
	c.reader.wakeAt(c.lostAt)
	c.writer.wakeAt(c.lostAt)
	if !c.peer.lost && !c.peer.closed { // if it only reads, nothing else would tell it
		c.host.net.cfg.AfterFunc(keepAlive, c.peer.probe)
	}
}
