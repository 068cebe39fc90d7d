package realengine_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vishvananda/netlink"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/realengine"
	"github.com/etcdsim/etcdsim/internal/engine/realengine/confine"
)

func TestNewRefusesAnUnconfinedProcess(t *testing.T) {
	withWorld(t, func(w *world) {
		// The namespaces are in use, as the machine's own would be.
		if _, err := realengine.New(realengine.Config{Dir: w.dir}); err == nil || !strings.Contains(err.Error(), "confine.Confine") {
			t.Fatalf("got %v", err)
		}
	})
}

func TestTheMachinesNetworkIsOutOfReach(t *testing.T) {
	outside, ok := inside()
	if !ok {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close()
		runConfined(t, listener.Addr().String())
		return
	}
	w := newWorld(t, nil)
	w.agent(w.host("n1", "10.0.0.11")).expect("dial "+outside, "ECONNREFUSED")
	if _, err := net.Dial("tcp", outside); err == nil {
		t.Error("the world reached the machine")
	}
	interfaces, err := net.Interfaces()
	check(t, err)
	var up []string
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 {
			up = append(up, i.Name)
		}
	}
	if got := strings.Join(up, " "); got != "lo br0 port1" {
		t.Errorf("the world has the interfaces %s", got)
	}
	// A host's default route ends at the bridge, so the bridge may know of no way onward.
	routes, err := netlink.RouteList(nil, netlink.FAMILY_V4)
	check(t, err)
	if len(routes) != 1 || routes[0].Dst.String() != "10.0.0.11/32" {
		t.Errorf("the bridge has the routes %v, want only one to n1", routes)
	}
}

func TestFileGuard(t *testing.T) {
	withWorld(t, func(w *world) {
		secret := w.write("secret", "secret", 0o666)
		w.write("n2/theirs", "theirs", 0o666)
		w.write("n1/etc/hosts", "ours", 0o644)
		check(t, os.Symlink(secret, filepath.Join(w.dir, "n1/etc/absolute")))
		check(t, os.Symlink("../../secret", filepath.Join(w.dir, "n1/etc/relative")))
		socket, err := net.Listen("unix", filepath.Join(w.dir, "s"))
		check(t, err)
		defer socket.Close()

		a := w.agent(w.host("n1", "10.0.0.11"))
		a.expect("read /etc/hosts", "ours")
		a.expect("read ../../etc/hosts", "ours")
		for _, path := range []string{secret, "../secret", "/../n2/theirs", "/etc/absolute", "/etc/relative"} {
			a.expect("read "+path, "ENOENT")
		}
		a.expect("dial-unix "+socket.Addr().String(), "ENOENT")
		a.expect("write "+secret, "ENOENT")
		a.expect("write /../secret", "ok")
		a.expect("listen-unix ../sock", "ok")
		a.expect("map-code /etc/hosts", "EPERM")
		if text, _ := os.ReadFile(secret); string(text) != "secret" {
			t.Errorf("the file outside holds %q", text)
		}

		// The test binary has the directory of libraries only if it uses cgo.
		names, dynamic := strings.CutPrefix(a.ask("list /"), ".etcdsim ")
		if names != "dev etc proc secret sock" {
			t.Errorf("the root holds %s", names)
		}
		if dynamic {
			a.expect("write /.etcdsim/new", "EROFS")
		}
		a.Signal(engine.Kill)
		w.wait(a)
		if entries, _ := os.ReadDir(filepath.Join(w.dir, "n1")); len(entries) != 3 {
			t.Errorf("left behind: %v", entries)
		}
	})
}

func TestSpecialFiles(t *testing.T) {
	withWorld(t, func(w *world) {
		a := w.agent(w.host("n1", "10.0.0.11"))
		a.expect("write /dev/null", "ok")
		a.expect("read /dev/null", "")
		a.expect("write /dev/stdout", "writtenok")
		a.expect("list /dev", "null stderr stdout")
		a.expect("list /proc/self", "fd")
	})
}

func TestARootThatIsALinkIsRefused(t *testing.T) {
	withWorld(t, func(w *world) {
		h := w.host("n1", "10.0.0.11")
		check(t, os.Remove(filepath.Join(w.dir, "n1")))
		check(t, os.Symlink(t.TempDir(), filepath.Join(w.dir, "n1")))
		if _, err := h.Start(engine.Spec{Program: "agent"}); err == nil || !strings.Contains(err.Error(), "n1 is not a directory") {
			t.Fatalf("got %v", err)
		}
	})
}

func TestFileModesBind(t *testing.T) {
	withWorld(t, func(w *world) {
		w.write("n1/unreadable", "x", 0o200)
		w.write("n1/readonly", "x", 0o444)
		check(t, os.Mkdir(filepath.Join(w.dir, "n1/locked"), 0o555))
		a := w.agent(w.host("n1", "10.0.0.11"))
		a.expect("capabilities", "[{0 0 0} {0 0 0}]")
		a.expect("read /unreadable", "EACCES")
		a.expect("write /readonly", "EACCES")
		a.expect("write /locked/new", "EACCES")
	})
}

// The test starts a parent in the place of etcdsim, which starts a world, which
// starts processes. All of them carry a mark in their environment.
func TestNothingSurvivesAKilledParent(t *testing.T) {
	const markVariable = "REALENGINE_TEST_MARK"
	mark := os.Getenv(markVariable)
	if _, ok := inside(); ok {
		w := newWorld(t, nil)
		for _, sig := range []engine.Signal{engine.Continue, engine.Stop} {
			stdin, _ := io.Pipe()
			p, err := w.host(fmt.Sprint("n", sig), fmt.Sprint("10.0.0.", sig)).Start(engine.Spec{Program: "agent", Stdin: stdin, Env: []string{markVariable + "=" + mark}})
			check(t, err)
			p.Signal(sig)
		}
		fmt.Println("ready")
		time.Sleep(time.Minute)
		return
	}
	if mark != "" {
		cmd := confinedCommand(t, "")
		cmd.Stdout = os.Stdout
		check(t, confine.ExplainStart(cmd.Run()))
		return
	}

	mark = t.TempDir()
	marked := func() (n int) {
		files, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, file := range files {
			if env, _ := os.ReadFile(file); bytes.Contains(env, []byte(markVariable+"="+mark+"\x00")) {
				n++
			}
		}
		return n
	}
	awaitMarked := func(want int) {
		for deadline := time.Now().Add(longEnough); marked() != want; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%d processes run, want %d", marked(), want)
			}
		}
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), markVariable+"="+mark, "TMPDIR="+mark)
	stdout, err := parent.StdoutPipe()
	check(t, err)
	check(t, parent.Start())
	output := ""
	for lines := bufio.NewScanner(stdout); !strings.HasSuffix(output, "ready\n") && lines.Scan(); {
		output += lines.Text() + "\n"
	}
	checkAvailable(t, output)
	awaitMarked(4)
	check(t, parent.Process.Kill())
	_ = parent.Wait()
	awaitMarked(0)
}
