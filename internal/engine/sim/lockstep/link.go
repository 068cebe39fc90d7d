package lockstep

import (
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"
	"syscall"
)

// The real arguments with which a world starts a binary.
const (
	GuestName  = "etcdsim-guest"  // the first of a guest
	Quiet      = "quiet"          // it does not tell of system calls that are refused
	ListerName = "etcdsim-points" // the first of another world's binary, which is to give one turn of [Table]
)

// A guest's descriptors.
const (
	InFD = 3 + iota
	OutFD
	FilesFD
)

// A Kind says what the sender of a turn wants.
type Kind byte

// The kinds.
const (
	// Run lets the guest run. From the guest, it says that it is idle.
	Run Kind = iota
	// AtOnce is from a guest that waits in a call, such as a write to a file, which lets nothing else run.
	AtOnce
	// Observe asks for the guest's counters, and lets nothing in it run.
	Observe
)

// A Turn is what one side hands to the other.
type Turn struct {
	Kind Kind
	// Clock is the monotonic time. From a guest it is when its next timer fires, or zero.
	Clock int64
	// Offset is how far the host's wall clock is ahead.
	Offset int64

	body []byte
}

// Messages yields what the sender had queued.
func (t Turn) Messages() iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for d := decoder(t.body); len(d) > 0; {
			if !yield(d.message()) {
				return
			}
		}
	}
}

// A turn's header is its size, its clock, its offset and its kind.
const headerSize = 8 + 8 + 8 + 1

// A Link is one side of the connection. Its calls block the OS process's only thread,
// so nothing else runs meanwhile and the clock stands still.
type Link struct {
	In, Out int // pipes
	Files   int // a Unix socket

	out, in []byte
}

// Aside returns a link on the same descriptors, for a turn that leaves l's messages as they are.
func (l *Link) Aside() *Link { return &Link{In: l.In, Out: l.Out, Files: l.Files} }

// Queue adds a message to the next turn. It copies the data.
func (l *Link) Queue(m Message) {
	l.leaveHeader()
	l.out = appendMessage(l.out, m)
}

func (l *Link) leaveHeader() {
	if len(l.out) == 0 {
		l.out = append(l.out, make([]byte, headerSize)...)
	}
}

// Give hands the turn over, with the messages that are queued.
func (l *Link) Give(t Turn) error {
	l.leaveHeader()
	binary.LittleEndian.PutUint64(l.out, uint64(len(l.out)))
	binary.LittleEndian.PutUint64(l.out[8:], uint64(t.Clock))
	binary.LittleEndian.PutUint64(l.out[16:], uint64(t.Offset))
	l.out[24] = byte(t.Kind)
	for rest := l.out; len(rest) > 0; {
		n, err := uninterrupted(func() (int, error) { return syscall.Write(l.Out, rest) })
		if err != nil {
			return err
		}
		rest = rest[n:]
	}
	l.out = l.out[:0]
	return nil
}

// Take waits for the turn. It is valid until the next call.
func (l *Link) Take() (Turn, error) {
	l.in = l.in[:0]
	for len(l.in) < headerSize || uint64(len(l.in)) < binary.LittleEndian.Uint64(l.in) {
		l.in = slices.Grow(l.in, 64<<10)
		n, err := uninterrupted(func() (int, error) { return syscall.Read(l.In, l.in[len(l.in):cap(l.in)]) })
		if err != nil {
			return Turn{}, err
		} else if n == 0 {
			return Turn{}, io.EOF
		}
		l.in = l.in[:len(l.in)+n]
	}
	return Turn{
		Clock: int64(binary.LittleEndian.Uint64(l.in[8:])), Offset: int64(binary.LittleEndian.Uint64(l.in[16:])),
		Kind: Kind(l.in[24]), body: l.in[headerSize:],
	}, nil
}

// GiveFile passes a descriptor. Both sides then share its offset and its locks.
func (l *Link) GiveFile(fd int) error {
	_, err := uninterrupted(func() (int, error) { return syscall.SendmsgN(l.Files, []byte{0}, syscall.UnixRights(fd), nil, 0) })
	return err
}

// TakeFile returns the oldest descriptor that was passed.
func (l *Link) TakeFile() (int, error) {
	control := make([]byte, syscall.CmsgSpace(4))
	n, err := uninterrupted(func() (int, error) {
		_, n, _, _, err := syscall.Recvmsg(l.Files, []byte{0}, control, 0)
		return n, err
	})
	if err != nil {
		return 0, err
	}
	if messages, _ := syscall.ParseSocketControlMessage(control[:n]); len(messages) == 1 {
		if fds, _ := syscall.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return fds[0], nil
		}
	}
	return 0, syscall.EMFILE // the kernel drops what the receiver has no room for
}

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err == nil || !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
