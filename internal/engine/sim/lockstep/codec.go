package lockstep

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"syscall"
)

func appendMessage(b []byte, m Message) []byte {
	b = append(b, byte(m.Op))
	for _, n := range [...]int64{m.ID, m.Handle, m.Ints[0], m.Ints[1], m.Ints[2], m.Ints[3], int64(len(m.Words))} {
		b = binary.AppendVarint(b, n)
	}
	for _, word := range m.Words {
		b = appendText(b, word)
	}
	return appendError(appendText(b, m.Data), m.Err)
}

func appendText[T string | []byte](b []byte, text T) []byte {
	return append(binary.AppendVarint(b, int64(len(text))), text...)
}

// A decoder reads what the same source has written, so it checks nothing.
type decoder []byte

func (d *decoder) int() int64 {
	n, size := binary.Varint(*d)
	*d = (*d)[size:]
	return n
}

func (d *decoder) bytes() []byte {
	n := d.int()
	b := (*d)[:n:n]
	*d = (*d)[n:]
	return b
}

func (d *decoder) string() string { return string(d.bytes()) }

func (d *decoder) message() (m Message) {
	m.Op, *d = Op((*d)[0]), (*d)[1:]
	m.ID, m.Handle = d.int(), d.int()
	for i := range m.Ints {
		m.Ints[i] = d.int()
	}
	for range d.int() {
		m.Words = append(m.Words, d.string())
	}
	m.Data = d.bytes()
	m.Err = d.error()
	return m
}

// The forms of an error. A sentinel is its index.
const (
	errnoForm = -1 - iota
	syscallForm
	pathForm
	linkForm
	textForm
)

// sentinels are the errors that callers compare by identity.
func sentinels() []error {
	return []error{nil, io.EOF, net.ErrClosed, os.ErrClosed, os.ErrDeadlineExceeded, context.Canceled, context.DeadlineExceeded}
}

// appendError keeps the types that a program would see inside the world.
func appendError(b []byte, err error) []byte {
	if i := slices.Index(sentinels(), err); i >= 0 {
		return binary.AppendVarint(b, int64(i))
	}
	wrapper := func(form int64, inner error, texts ...string) []byte {
		b = binary.AppendVarint(b, form)
		for _, text := range texts {
			b = appendText(b, text)
		}
		return appendError(b, inner)
	}
	switch err := err.(type) { //nolint:errorlint // each layer is sent as it is
	case syscall.Errno:
		return binary.AppendVarint(binary.AppendVarint(b, errnoForm), int64(err))
	case *os.SyscallError:
		return wrapper(syscallForm, err.Err, err.Syscall)
	case *fs.PathError:
		return wrapper(pathForm, err.Err, err.Op, err.Path)
	case *os.LinkError:
		return wrapper(linkForm, err.Err, err.Op, err.Old, err.New)
	}
	return appendText(binary.AppendVarint(b, textForm), err.Error())
}

func (d *decoder) error() error {
	switch form := d.int(); form {
	case errnoForm:
		return syscall.Errno(d.int())
	case syscallForm:
		return &os.SyscallError{Syscall: d.string(), Err: d.error()}
	case pathForm:
		return &fs.PathError{Op: d.string(), Path: d.string(), Err: d.error()}
	case linkForm:
		return &os.LinkError{Op: d.string(), Old: d.string(), New: d.string(), Err: d.error()}
	case textForm:
		return errors.New(d.string())
	default:
		return sentinels()[form]
	}
}

// Counts returns the Data of [Hits].
func (m Message) Counts() (counts []int64) {
	for d := decoder(m.Data); len(d) > 0; {
		counts = append(counts, d.int())
	}
	return counts
}
