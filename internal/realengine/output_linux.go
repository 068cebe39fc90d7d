package realengine

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// maxLine bounds the memory for one line. A longer one arrives in pieces.
const maxLine = 64 << 20

// An outputPipe holds a writer to the pace of its reader, so that a breakpoint
// is not late. The pipe has room for one write, and the reader looks at a copy
// before it takes the write out. Until then the next write blocks.
type outputPipe struct {
	reader, writer         *os.File
	copyReader, copyWriter *os.File
}

func newOutputPipe() (*outputPipe, error) {
	var p outputPipe
	var err error
	if p.reader, p.writer, err = packetPipe(); err != nil {
		return nil, err
	}
	if p.copyReader, p.copyWriter, err = packetPipe(); err != nil {
		return nil, errors.Join(err, p.reader.Close(), p.writer.Close())
	}
	return &p, nil
}

// packetPipe returns a blocking pipe that holds one write of up to a page.
func packetPipe() (r, w *os.File, err error) {
	var fds [2]int
	if err := unix.Pipe2(fds[:], unix.O_DIRECT|unix.O_CLOEXEC); err != nil {
		return nil, nil, fmt.Errorf("making a pipe: %w", err)
	}
	r, w = os.NewFile(uintptr(fds[0]), "pipe"), os.NewFile(uintptr(fds[1]), "pipe")
	if _, err := unix.FcntlInt(r.Fd(), unix.F_SETPIPE_SZ, os.Getpagesize()); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("shrinking a pipe: %w", err), r.Close(), w.Close())
	}
	return r, w, nil
}

// Close closes all but the writer, which belongs to the process.
func (p *outputPipe) Close() error {
	return errors.Join(p.reader.Close(), p.copyReader.Close(), p.copyWriter.Close())
}

// readLines delivers lines until the writer is gone. It calls beforeNext between
// the lines of one write and letting the next write in.
func (p *outputPipe) readLines(deliver func(line []byte), beforeNext func()) {
	buffer := make([]byte, os.Getpagesize())
	var line []byte
	for {
		n, err := unix.Tee(int(p.reader.Fd()), int(p.copyWriter.Fd()), len(buffer), 0)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || n == 0 {
			break
		}
		packet := buffer[:n]
		if _, err := io.ReadFull(p.copyReader, packet); err != nil {
			break
		}
		for piece := range bytes.Lines(packet) {
			if line = append(line, piece...); piece[len(piece)-1] == '\n' || len(line) >= maxLine {
				deliver(line)
				line = line[:0]
			}
		}
		beforeNext()
		if _, err := io.ReadFull(p.reader, packet); err != nil {
			break
		}
	}
	if len(line) > 0 {
		deliver(line)
	}
}
