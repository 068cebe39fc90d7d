package sim

import (
	"io"
	"os"
	"syscall"
)

// pipeSize is Linux's.
const pipeSize = 64 << 10

type pipe struct {
	data             []byte
	readers, writers int
	changed          chan struct{} // nil unless someone waits
}

func (q *pipe) wait() {
	if q.changed == nil {
		q.changed = make(chan struct{})
	}
	<-q.changed
}

func (q *pipe) wake() {
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
}

// A pipeEnd is one hold on one end of a pipe.
type pipeEnd struct {
	*pipe
	holds    *int // the pipe's readers or its writers
	released bool
}

func (g guest) Pipe() (r, w *os.File) {
	q := &pipe{readers: 1, writers: 1}
	return g.p.openStream("|0", &pipeEnd{pipe: q, holds: &q.readers}), g.p.openStream("|1", &pipeEnd{pipe: q, holds: &q.writers})
}

func (e *pipeEnd) share() stream {
	*e.holds++
	return &pipeEnd{pipe: e.pipe, holds: e.holds}
}

func (e *pipeEnd) release() {
	if !e.released {
		e.released = true
		*e.holds--
		e.wake()
	}
}

func (e *pipeEnd) read(p *process, b []byte) (int, error) {
	for ; ; e.wait() {
		p.act()
		switch {
		case e.released:
			return 0, os.ErrClosed
		case e.holds != &e.readers:
			return 0, syscall.EBADF
		case len(e.data) > 0 || len(b) == 0:
			n := copy(b, e.data)
			e.data = e.data[n:]
			e.wake()
			return n, nil
		case e.writers == 0:
			return 0, io.EOF
		}
	}
}

func (e *pipeEnd) write(p *process, b []byte) (n int, err error) {
	p.host.engine.collector.moved(len(b))
	for ; ; e.wait() {
		p.act()
		switch {
		case e.released:
			return n, os.ErrClosed
		case e.holds != &e.writers:
			return n, syscall.EBADF
		case e.readers == 0:
			return n, syscall.EPIPE
		}
		if size := min(len(b)-n, pipeSize-len(e.data)); size > 0 {
			e.data = append(e.data, b[n:n+size]...)
			n += size
			e.wake()
		}
		if n == len(b) {
			return n, nil
		}
	}
}
