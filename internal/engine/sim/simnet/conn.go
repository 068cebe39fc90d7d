package simnet

import (
	"bytes"
	"io"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"
)

// bufferSize bounds the bytes that one end has written and the other has not read.
const bufferSize = 1 << 20

// A Conn is one end of a TCP connection.
type Conn struct {
	owner         *Owner
	host          *Host
	local, remote netip.AddrPort
	peer          *Conn

	inbox       queue[segment]
	lastArrival time.Time
	unread      int // bytes in the peer's outbox and this inbox
	options     options
	sender
	pacer
	keeper

	reader, writer          waiter
	closed                  bool
	readClosed, writeClosed bool

	// The connection is lost when the host forgets it. Its user learns that at lostAt.
	lost    bool
	lostAt  time.Time
	lostErr syscall.Errno // reported once
}

// A segment is data, or the end of the stream.
type segment struct {
	data []byte
	fin  bool
	at   time.Time // of arrival
}

// Read reads the data that has arrived.
func (c *Conn) Read(b []byte) (int, error) {
	c.reader.turn.Lock()
	defer c.reader.turn.Unlock()
	mu := &c.host.net.mu
	mu.Lock()
	defer mu.Unlock()
	for {
		now := time.Now()
		switch {
		case c.closed:
			return 0, net.ErrClosed
		case len(b) == 0:
			return 0, nil
		case c.reader.expired(now):
			return 0, os.ErrDeadlineExceeded
		}
		if n := c.take(b, now); n > 0 {
			return n, nil
		}
		next := c.lostAt
		switch {
		case c.inbox.len() > 0 && c.inbox.first().at.After(now):
			next = c.inbox.first().at
		case c.inbox.len() > 0 || c.readClosed: // only the end of the stream is left
			return 0, io.EOF
		case c.lost && !c.lostAt.After(now):
			return 0, c.failure("read", io.EOF)
		}
		c.reader.wait(mu, next)
	}
}

func (c *Conn) take(b []byte, now time.Time) (n int) {
	for n < len(b) && c.inbox.len() > 0 {
		s := c.inbox.first()
		if s.fin || s.at.After(now) {
			break
		}
		copied := copy(b[n:], s.data)
		n += copied
		if s.data = s.data[copied:]; len(s.data) == 0 {
			c.inbox.pop()
		}
	}
	if n > 0 {
		c.unread -= n
		c.peer.writer.wake()
	}
	return n
}

// failure returns why the connection was lost the first time, and then later.
func (c *Conn) failure(call string, later error) error {
	if c.lostErr == 0 {
		return later
	}
	err := os.NewSyscallError(call, c.lostErr)
	c.lostErr = 0
	return err
}

// Write blocks while the buffer is full.
func (c *Conn) Write(b []byte) (n int, err error) {
	c.writer.turn.Lock()
	defer c.writer.turn.Unlock()
	c.owner.lock()
	defer c.owner.unlock()
	var fullSince time.Time
	for {
		now := time.Now()
		switch {
		case c.closed:
			return n, net.ErrClosed
		case c.writer.expired(now):
			return n, os.ErrDeadlineExceeded
		case c.writeClosed || c.lost && !c.lostAt.After(now):
			return n, c.failure("write", os.NewSyscallError("write", syscall.EPIPE))
		}
		if size := min(len(b)-n, bufferSize-c.peer.unread); size > 0 {
			c.peer.unread += size
			c.send(segment{data: bytes.Clone(b[n : n+size])})
			n += size
			fullSince = time.Time{}
		}
		if n == len(b) {
			return n, nil
		}
		// The user's timeout also bounds the wait for a peer that does not read.
		fullSince = earlier(fullSince, now)
		giveUp := c.options.userDeadline(fullSince)
		if !c.lost && !giveUp.IsZero() && !now.Before(giveUp) {
			c.abort(now, syscall.ETIMEDOUT)
		}
		if c.lost {
			giveUp = c.lostAt
		}
		c.writer.wait(&c.host.net.mu, giveUp)
	}
}

// Close ends the stream, or resets the connection if data was left unread or SO_LINGER is zero.
func (c *Conn) Close() error { return c.shut(c.release) }

// CloseWrite ends the stream and leaves the other direction open.
func (c *Conn) CloseWrite() error { return c.shut(c.sendFin) }

// CloseRead makes Read return io.EOF instead of waiting.
func (c *Conn) CloseRead() error {
	return c.shut(func() {
		c.readClosed = true
		c.reader.wake()
	})
}

func (c *Conn) shut(how func()) error {
	c.owner.lock()
	defer c.owner.unlock()
	if c.closed {
		return net.ErrClosed
	}
	how()
	return nil
}

func (c *Conn) finished() bool { return c.closed && c.outbox.len() == 0 }

func (c *Conn) isOpen() bool { return !c.closed }

func (c *Conn) release() {
	if c.closed {
		return
	}
	c.closed = true
	c.idleAlarm.stop()
	if c.inbox.len() > 0 && !c.inbox.first().fin || c.options.linger == 0 {
		c.reset(syscall.ECONNRESET)
	} else {
		c.sendFin()
	}
	c.inbox = queue[segment]{}
	c.reader.wake()
	c.writer.wake()
}

// LocalAddr returns this end's address.
func (c *Conn) LocalAddr() net.Addr { return net.TCPAddrFromAddrPort(c.local) }

// RemoteAddr returns the other end's address.
func (c *Conn) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(c.remote) }

// SetDeadline bounds Read and Write.
func (c *Conn) SetDeadline(t time.Time) error {
	return c.owner.setDeadline(t, &c.closed, &c.reader, &c.writer)
}

// SetReadDeadline bounds Read.
func (c *Conn) SetReadDeadline(t time.Time) error {
	return c.owner.setDeadline(t, &c.closed, &c.reader)
}

// SetWriteDeadline bounds Write.
func (c *Conn) SetWriteDeadline(t time.Time) error {
	return c.owner.setDeadline(t, &c.closed, &c.writer)
}
