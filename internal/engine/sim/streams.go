package sim

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
	"github.com/etcdsim/etcdsim/internal/engine/sim/simdisk"
)

// A stream is what a process's standard descriptor, or its end of a pipe, leads to.
type stream interface {
	read(p *process, b []byte) (int, error)
	write(p *process, b []byte) (int, error)
	// share returns another hold on the same thing. Each hold is released once.
	share() stream
	release()
}

// An openStream is one that a process holds beside its standard ones.
type openStream struct {
	file *os.File
	stream
}

// standardFD returns which standard stream f is.
func standardFD(f *os.File) (fd int, ok bool) { return int(f.Fd()), f.Fd() <= 2 }

// streamOf returns nil unless f is one of the process's streams.
func (p *process) streamOf(f *os.File) stream {
	if fd, ok := standardFD(f); ok {
		return p.standard[fd]
	}
	if i := slices.IndexFunc(p.streams, func(s openStream) bool { return s.file == f }); i >= 0 {
		return p.streams[i].stream
	}
	return nil
}

func (p *process) openStream(name string, s stream) *os.File {
	f := sched.NewStream(name)
	p.streams = append(p.streams, openStream{f, s})
	return f
}

// closeStream leaves the log open, as a logger may close what the whole process writes to.
func (p *process) closeStream(f *os.File, s stream) {
	fd, isStandard := standardFD(f)
	if _, isConsole := s.(console); isConsole && isStandard {
		return
	}
	p.act()
	s.release()
	if isStandard {
		p.standard[fd] = closed{}
	}
	p.streams = slices.DeleteFunc(p.streams, func(s openStream) bool { return s.file == f })
}

// writeStandard writes to descriptor 1 or 2.
func (p *process) writeStandard(fd int, b []byte) (int, error) {
	s := p.standard[fd]
	if _, isConsole := s.(console); !isConsole && p.output.copies {
		p.write(engine.Stream(fd), b)
	}
	n, err := s.write(p, b)
	if errors.Is(err, syscall.EPIPE) {
		p.deliver(syscall.SIGPIPE)
		p.act()
		err = os.NewSyscallError("write", err) // package os answers the bare error with a real signal
	}
	return n, err
}

func (p *process) printError(text string) {
	_, _ = p.writeStandard(int(engine.Stderr), []byte(text)) // nobody is left to tell
}

func (g guest) ReadStream(f *os.File, b []byte) (int, error) {
	if s := g.p.streamOf(f); s != nil {
		return s.read(g.p, b)
	}
	return 0, os.ErrClosed
}

// closed is a stream that can do nothing. Others embed it for what they cannot do.
type closed struct{}

func (closed) read(*process, []byte) (int, error)  { return 0, syscall.EBADF }
func (closed) write(*process, []byte) (int, error) { return 0, syscall.EBADF }
func (closed) share() stream                       { return closed{} }
func (closed) release()                            {}

// A console leads to [engine.Spec.Output].
type console struct {
	closed
	stream engine.Stream
}

func (c console) share() stream { return c }

func (c console) write(p *process, b []byte) (int, error) {
	p.write(c.stream, b)
	return len(b), nil
}

// An input is [engine.Spec.Stdin].
type input struct {
	closed
	reader io.Reader
}

func (in input) share() stream { return in }

func (in input) read(p *process, b []byte) (n int, err error) {
	if in.reader == nil {
		return 0, io.EOF
	}
	p.host.engine.outside(func() { n, err = in.reader.Read(b) })
	return n, err
}

// A notebook leads to [engine.Spec.Noted]. A write ends its last line.
type notebook struct {
	closed
	file string
}

func (n notebook) share() stream { return n }

func (n notebook) write(p *process, b []byte) (int, error) {
	for line := range bytes.Lines(b) {
		p.act()
		if text := string(bytes.TrimSpace(line)); text != "" && p.spec.Noted != nil {
			p.host.engine.outside(func() { p.spec.Noted(engine.Note{File: n.file, Text: text}) })
		}
	}
	return len(b), nil
}

// A diskStream is a file that a process has given to its child.
type diskStream struct {
	host *host
	file *simdisk.File
}

func (d diskStream) share() stream {
	d.host.sharers[d.file]++
	return d
}

func (d diskStream) release() {
	_ = d.host.engine.onMachine(func() error { return d.host.closeFile(d.file) }) // only its opener could be told
}

func (d diskStream) read(p *process, b []byte) (n int, err error) {
	p.act()
	d.host.engine.outside(func() { n, err = d.file.OS.Read(b) })
	return n, err
}

func (d diskStream) write(p *process, b []byte) (n int, err error) {
	p.act()
	err = d.host.engine.onMachine(func() (err error) {
		n, err = d.file.Write(b, -1)
		return err
	})
	return n, err
}

// closeFile closes it once no process holds it.
func (h *host) closeFile(f *simdisk.File) error {
	if h.sharers[f] == 0 {
		delete(h.sharers, f)
		return f.Close()
	}
	h.sharers[f]--
	return nil
}
