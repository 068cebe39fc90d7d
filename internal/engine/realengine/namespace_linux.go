package realengine

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

const threadNamespace = "/proc/thread-self/ns/net"

// A namespace is a network namespace. It lasts while its file, a process or a
// socket holds it.
type namespace struct{ file *os.File }

func newNamespace() (space namespace, err error) {
	err = onBorrowedThread(func() (err error) {
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return fmt.Errorf("making a network namespace: %w", err)
		}
		space.file, err = os.Open(threadNamespace)
		return err
	})
	return space, err
}

// do runs f inside the namespace. Sockets that f opens stay there, but
// goroutines that it starts are outside.
func (n namespace) do(f func() error) error {
	return onBorrowedThread(func() error {
		raw, err := n.file.SyscallConn()
		if err != nil {
			return err
		}
		if closed := raw.Control(func(fd uintptr) { err = unix.Setns(int(fd), unix.CLONE_NEWNET) }); closed != nil {
			return closed
		}
		if err != nil {
			return fmt.Errorf("entering a network namespace: %w", err)
		}
		return f()
	})
}

// onBorrowedThread runs f, which may move its thread to another namespace.
func onBorrowedThread(f func() error) error {
	result := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		home, err := os.Open(threadNamespace)
		if err != nil {
			runtime.UnlockOSThread()
			result <- err
			return
		}
		defer home.Close()
		err = f()
		// A thread that cannot go home stays locked, and ends with this goroutine.
		if unix.Setns(int(home.Fd()), unix.CLONE_NEWNET) == nil {
			runtime.UnlockOSThread()
		}
		result <- err
	}()
	return <-result
}
