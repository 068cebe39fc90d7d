package sim_test

import (
	"fmt"
	"net"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestAHostListsItsOwnInterfaces(t *testing.T) {
	simulate(t, func(r rig) {
		got := r.run("b", func() {
			for _, i := range must(net.Interfaces()) {
				fmt.Println(i.Name, i.Flags&net.FlagLoopback != 0, must(i.Addrs()))
			}
		})
		if want := "lo true [127.0.0.1/8 ::1/128]\neth0 false [10.0.0.3/32 fd00::3/128]\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestSocketOptionsReachTheSocket(t *testing.T) {
	userTimeout := func(ms int) func(_, _ string, c syscall.RawConn) error {
		return func(_, _ string, c syscall.RawConn) error {
			return c.Control(func(fd uintptr) { check(unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, ms)) })
		}
	}
	simulate(t, func(r rig) {
		got := r.run("a", func() {
			l := must((&net.ListenConfig{Control: userTimeout(700)}).Listen(t.Context(), "tcp", ":7"))
			client := must((&net.Dialer{Control: userTimeout(900), KeepAlive: time.Minute}).Dial("tcp", "10.0.0.1:7"))
			for _, c := range []net.Conn{client, must(l.Accept())} {
				check(must(c.(*net.TCPConn).SyscallConn()).Control(func(fd uintptr) {
					fmt.Println(must(syscall.GetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT)),
						must(syscall.GetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_KEEPIDLE)))
				}))
			}
		})
		if want := "900 60\n700 15\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
