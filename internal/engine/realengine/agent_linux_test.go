package realengine_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/etcdsim/etcdsim/internal/engine/realengine"
)

// lookup has the programs that stand in for etcd.
func lookup(name string) (realengine.Tool, bool) {
	tool, ok := map[string]realengine.Tool{"agent": runAgent, "count": runCount, "end": runEnd}[name]
	return tool, ok
}

// runCount logs 1, 2, 3 and so on, and after each line records it in /progress.
func runCount(_ []string, _ io.Reader, _, stderr io.Writer) int {
	progress, err := os.Create("/progress")
	for i := 1; err == nil && i <= 1e6; i++ {
		fmt.Fprintln(stderr, i)
		_, err = progress.WriteAt([]byte(strconv.Itoa(i)), 0)
	}
	return 1
}

// runEnd ends in the way that its first argument names.
func runEnd(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	switch args[0] {
	case "panic":
		panic("boom")
	case "fatal":
		new(sync.Mutex).Unlock()
	case "pretend":
		fmt.Fprintln(stderr, "panic: only a message")
		return 1
	case "cat":
		_, _ = io.Copy(stdout, stdin)
	case "describe":
		dir, _ := os.Getwd()
		name, _ := os.Hostname()
		fmt.Fprintf(stdout, "%s %s %q %q", name, dir, os.Environ(), args[1:])
	}
	return 0
}

// runAgent answers each line of input, a verb and its argument, with one line.
func runAgent(_ []string, stdin io.Reader, stdout, _ io.Writer) int {
	var a agentState
	for lines := bufio.NewScanner(stdin); lines.Scan(); {
		verb, arg, _ := strings.Cut(lines.Text(), " ")
		answer, err := a.do(verb, arg)
		var errno syscall.Errno
		switch {
		case os.IsTimeout(err):
			answer = "silent"
		case errors.As(err, &errno):
			answer = unix.ErrnoName(errno)
		case err != nil:
			answer = err.Error()
		}
		fmt.Fprintln(stdout, answer)
	}
	return 0
}

type agentState struct {
	conn     net.Conn
	patience time.Duration
}

func (a *agentState) do(verb, arg string) (answer string, err error) {
	switch verb {
	case "patience":
		a.patience, err = time.ParseDuration(arg)
	case "listen":
		var listener net.Listener
		if listener, err = net.Listen("tcp", arg); err == nil {
			go echo(listener)
		}
	case "dial", "dial-udp":
		network := map[string]string{"dial": "tcp", "dial-udp": "udp"}[verb]
		a.conn, err = net.DialTimeout(network, arg, a.patience)
	case "send":
		_, err = a.conn.Write([]byte{1})
	case "receive":
		_ = a.conn.SetReadDeadline(time.Now().Add(a.patience))
		_, err = a.conn.Read(make([]byte, 1))
	case "read":
		data, err := os.ReadFile(arg)
		return string(data), err
	case "write":
		err = os.WriteFile(arg, []byte("written"), 0o644)
	case "list":
		entries, err := os.ReadDir(arg)
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return strings.Join(names, " "), err
	case "listen-unix":
		_, err = net.Listen("unix", arg)
	case "dial-unix":
		_, err = net.Dial("unix", arg)
	case "map-code":
		var file *os.File
		if file, err = os.Open(arg); err == nil {
			_, err = unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE)
		}
	case "capabilities":
		var data [2]unix.CapUserData
		err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &data[0])
		return fmt.Sprint(data), err
	default:
		err = errors.New("unknown verb")
	}
	return "ok", err
}

func echo(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() { _, _ = io.Copy(conn, struct{ io.Reader }{conn}) }()
	}
}
