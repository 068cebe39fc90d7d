package infra

import (
	"errors"
	"io"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

const relayBuffer = 16 << 10

// A relay is one connection through a forwarder. Like NAT, it tells neither end when it
// forgets the connection: each finds out only by sending.
type relay struct {
	client, server engine.Conn
	idle           time.Duration // zero for no limit
	silent         bool          // what comes once it has forgotten is swallowed, not answered with a reset
	swallows       func()        // is called then

	mu        sync.Mutex
	last      time.Time // when data last passed
	forgotten bool
}

func (r *relay) run() {
	var back sync.WaitGroup
	back.Go(func() { r.pump(r.server, r.client) })
	r.pump(r.client, r.server)
	back.Wait()
	_, _ = r.client.Close(), r.server.Close() // either may be closed already
}

// pump carries one direction to its end. A reset or a loss of either side resets the other.
func (r *relay) pump(from, to engine.Conn) {
	buf := make([]byte, relayBuffer)
	for {
		n, err := from.Read(buf)
		switch {
		case !r.remembers():
			if r.silent && err == nil {
				r.swallows()
				continue
			}
			reset(from)
			return
		case n > 0:
			_, err = to.Write(buf[:n])
		case errors.Is(err, io.EOF):
			if err = to.CloseWrite(); err == nil {
				return
			}
		}
		if err != nil {
			reset(from, to)
			return
		}
	}
}

// remembers notes a use of the connection, and reports whether that came in time.
func (r *relay) remembers() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	r.forgotten = r.forgotten || r.idle > 0 && now.Sub(r.last) > r.idle
	r.last = now
	return !r.forgotten
}

func (r *relay) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.forgotten = true
}

func reset(conns ...engine.Conn) {
	for _, c := range conns {
		_, _ = c.SetLinger(0), c.Close() // it may be closed already
	}
}
