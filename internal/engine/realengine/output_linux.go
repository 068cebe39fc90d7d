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

// pipeDir holds the names of output pipes while a process starts. The engine
// covers this unused directory of its own /proc with a tmpfs.
const pipeDir = "/proc/fs"

// An outputPipe holds a writer to the pace of its reader, so that a breakpoint
// is not late. The pipe has room for one write, and the reader looks at a copy
// before it takes the write out. Until then the next write blocks.
type outputPipe struct {
	reader, writer         *os.File
	copyReader, copyWriter *os.File
}

// newOutputPipe leaves a name for the pipe at path, which the caller removes.
func newOutputPipe(path string) (*outputPipe, error) {
	var p outputPipe
	var err error
	if p.reader, p.writer, err = packetPipe(path); err != nil {
		return nil, err
	}
	defer os.Remove(path + ".copy")
	if p.copyReader, p.copyWriter, err = packetPipe(path + ".copy"); err != nil {
		return nil, errors.Join(err, p.reader.Close(), p.writer.Close())
	}
	return &p, nil
}

// packetPipe returns a blocking pipe that holds one write of up to a page.
func packetPipe(path string) (r, w *os.File, err error) {
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, nil, fmt.Errorf("making a pipe: %w", err)
	}
	if r, err = openPipe(path, unix.O_RDONLY); err != nil {
		return nil, nil, err
	}
	if w, err = openPipe(path, unix.O_WRONLY); err != nil {
		return nil, nil, errors.Join(err, r.Close())
	}
	if _, err := unix.FcntlInt(r.Fd(), unix.F_SETPIPE_SZ, os.Getpagesize()); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("shrinking a pipe: %w", err), r.Close(), w.Close())
	}
	return r, w, nil
}

// openPipe does not wait for the other end.
func openPipe(path string, access int) (*os.File, error) {
	fd, err := unix.Open(path, access|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("opening a pipe: %w", err)
	}
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_DIRECT); err != nil {
		return nil, errors.Join(fmt.Errorf("making a pipe keep writes apart: %w", err), unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), "pipe"), nil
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
