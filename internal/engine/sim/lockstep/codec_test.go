package lockstep

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"reflect"
	"syscall"
	"testing"
)

func TestAMessageArrivesAsItWasSent(t *testing.T) {
	for _, err := range []error{
		nil, io.EOF, net.ErrClosed, os.ErrDeadlineExceeded, syscall.ENOSPC, errors.New("in words"),
		os.NewSyscallError("connect", syscall.ECONNREFUSED), &fs.PathError{Op: "close", Path: "\xff", Err: os.ErrClosed},
		&os.LinkError{Op: "rename", Old: "a", New: "b", Err: syscall.ENOENT},
	} {
		want := Message{Op: Write, ID: 1 << 40, Handle: NoHandle, Ints: [4]int64{-1, 2, 3, 4}, Words: []string{"", "\x00"}, Data: []byte{0}, Err: err}
		d := decoder(appendMessage(nil, want))
		if got := d.message(); !reflect.DeepEqual(got, want) || len(d) > 0 {
			t.Errorf("got %+v and %d more bytes, want %+v", got, len(d), want)
		}
	}
}
