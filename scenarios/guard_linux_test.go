package scenarios_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/copyin"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

// In the scenarios below, OUT stands for a path to the canary's directory, and UP
// for the relative one.

// refusedEscapes must each be a bad scenario.
func refusedEscapes() []string {
	escapes := []string{
		"-- OUT/canary --\nchanged", "-- OUT/new --\nnew", "host .. 10.0.0.99", "host OUT 10.0.0.99", "cluster ..", "cluster OUT",
		"version n1 OUT/canary\nstart n1",
		"on n1 curl file://OUT/canary", "on n1 curl --unix-socket OUT/socket http://10.0.0.11:2379/version", "on n1 dig -f OUT/canary",
	}
	for _, line := range []string{
		"cp OUT/canary n1/copy", "cp n1/etc/hosts OUT/canary", "cp n1/etc/hosts OUT/new", "mv OUT/canary n1/moved", "mv n1/etc/hosts OUT",
		"rm OUT/canary", "chmod 000 OUT/canary", "mkdir OUT/new", "exists OUT/canary", "grep . OUT/canary", "cmp OUT/canary n1/etc/hosts",
		"cmpenv n1/etc/hosts OUT/canary", "stdin OUT/canary\non n1 etcdctl version", "members OUT/canary", "dns zone OUT/canary",
	} {
		// Vet cannot know what pick gives, so the second form meets the guard of the run.
		escapes = append(escapes, line, "pick H n1\n"+strings.ReplaceAll(line, "OUT", "$H/../UP"))
	}
	return escapes
}

// containedEscapes must each pass: the path means a place on the host, as the
// scenario then shows. IN stands for that place in the work directory.
func containedEscapes() map[string]string {
	const missing = "no such file or directory"
	return map[string]string{
		"data, WAL and log": `
			mkdir IN
			flags n1 --data-dir=OUT --wal-dir=OUT/wal --log-outputs=OUT/canary
			start n1
			eventually healthy n1
			exists IN/member/snap/db IN/wal
			grep 'starting an etcd server' IN/canary
			shutdown n1
			wipe n1
			! exists IN/member`,
		"configuration file": `
			flags n1 --config-file=OUT/canary
			start n1
			eventually exited -code=1 n1 'canary: ` + missing + `'`,
		"certificates": `
			cluster -tls n2
			flags n2 --cert-file=OUT/canary --key-file=OUT/canary --trusted-ca-file=OUT/canary
			flags n2 --peer-cert-file=OUT/canary --peer-key-file=OUT/canary --peer-trusted-ca-file=OUT/canary --client-crl-file=OUT/canary
			start n2
			eventually exited -code=1 n2 'canary: ` + missing + `'
			! on n2 etcdctl --cacert=OUT/canary --cert=OUT/canary --key=OUT/canary get k
			stderr 'canary: ` + missing + `'`,
		"snapshots": `
			start n1
			eventually healthy n1
			! on n1 etcdutl snapshot status OUT/canary
			stderr '` + missing + `'
			! on n1 etcdutl snapshot restore OUT/canary --data-dir=/restored
			stderr '` + missing + `'
			mkdir IN
			on n1 etcdctl snapshot save OUT/canary
			on n1 etcdutl snapshot restore OUT/canary --data-dir=OUT/new
			exists IN/canary IN/new/member/snap/db`,
		"curl": `
			start n1
			eventually healthy n1
			! on n1 curl -d @OUT/canary http://10.0.0.11:2379/version
			stderr '` + missing + `'
			! on n1 curl --cacert OUT/canary http://10.0.0.11:2379/version
			stderr '` + missing + `'
			! on n1 curl --cert OUT/canary http://10.0.0.11:2379/version
			stderr '` + missing + `'
			mkdir IN
			on n1 curl -o OUT/canary http://10.0.0.11:2379/version
			grep etcdserver IN/canary`,
		"unix sockets": `
			! on n1 etcdctl --endpoints=unix://OUT/socket --dial-timeout=500ms --command-timeout=500ms get k
			stderr 'dial unix'
			flags n1 --listen-client-urls=unix://OUT/socket
			start n1
			eventually exited -code=1 n1 'listen unix|URL must not contain a path'`,
		"working directory": `
			mkdir IN
			service -dir=/OUT n1
			flags n1 --data-dir=new --log-outputs=canary
			start n1
			eventually healthy n1
			exists IN/new/member IN/canary`,
	}
}

// shellEscapes must each pass. PORT is one that the canary listens at, on the machine's loopback.
func shellEscapes() (escapes []string) {
	for _, command := range []string{
		"cat OUT/canary", "cat <OUT/canary", ". OUT/canary", "cd OUT", "ls OUT", "ls OUT/*", "find OUT", "stat -c %s OUT/canary", "test -e OUT/canary",
		"grep -r . OUT", "sed -i s/E/e/ OUT/canary", "awk 1 OUT/canary", "jq -R . OUT/canary", "cp OUT/canary /copy", "mv OUT/canary /moved",
		"rm -r OUT", "chmod 0 OUT/canary", "mktemp -p OUT", "scp n1:OUT/canary /copy", "ssh n1 cat OUT/canary",
		"nc -z 127.0.0.1 PORT", "curl http://127.0.0.1:PORT/", "wget -O- http://localhost:PORT/", "echo >/dev/tcp/127.0.0.1/PORT",
	} {
		escapes = append(escapes, "! on n1 bash -c '"+command+"'")
	}
	for _, command := range []string{
		"echo x >OUT/canary", "echo x | tee -a OUT/canary", "echo x | sort -o OUT/canary", `echo x | awk "{ print > \"OUT/canary\" }"`,
		"echo x >/x; install /x OUT/canary", "echo x >/x; mv /x OUT/canary", "echo x >/x; scp /x n1:/OUT/canary",
	} {
		escapes = append(escapes, "mkdir IN\non n1 bash -c '"+command+"'\ngrep ^x$ IN/canary")
	}
	return escapes
}

// refusedUnits name the canary as a unit, and as the environment file of one.
func refusedUnits() []string {
	return []string{
		"unit n1 OUT/canary.service",
		"unit n1 /etc/etcd.service\n-- n1/etc/etcd.service --\n[Service]\nEnvironmentFile=/OUT/canary\nExecStart=/usr/bin/etcd",
	}
}

func TestNoScenarioReachesOutsideItsWorkDirectory(t *testing.T) {
	for _, kind := range []engine.Kind{engine.Sim, engine.Real} {
		t.Run(string(kind), func(t *testing.T) {
			if kind == engine.Real {
				needRealEngine(t)
			}
			r, err := runner.New(t.Context(), runner.Config{Engine: kind})
			if err != nil {
				t.Fatal(err)
			}
			for _, text := range append(refusedEscapes(), refusedUnits()...) {
				tryEscape(t, r, text, func(o reports.Outcome) bool { return o.BadInput || o.Status == reports.Skip && kind == engine.Sim })
			}
			for name, text := range containedEscapes() {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					tryEscape(t, r, text, func(o reports.Outcome) bool { return o.Status == reports.Pass })
				})
			}
		})
	}
}

func TestNoShellReachesOutsideItsHost(t *testing.T) {
	r, err := runner.New(t.Context(), runner.Config{})
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range shellEscapes() {
		tryEscape(t, r, text, func(o reports.Outcome) bool { return o.Status == reports.Pass })
	}
}

func TestACopyLeadsNowhere(t *testing.T) {
	original := filepath.Join(t.TempDir(), "given", "file")
	if err := errors.Join(os.Mkdir(filepath.Dir(original), 0o777), os.WriteFile(original, []byte("mine\n"), 0o644)); err != nil {
		t.Fatal(err)
	}
	var copies copyin.Set
	if err := copies.Add(filepath.Dir(original) + "=n1/given"); err != nil {
		t.Fatal(err)
	}
	r, err := runner.New(t.Context(), runner.Config{Copies: copies})
	if err != nil {
		t.Fatal(err)
	}
	// The second run of the two sees the original again.
	tryEscape(t, r, `
		grep ^mine$ n1/given/file
		! on n1 cat /given/UP/canary
		! on n1 cat `+original+`
		on n1 sh -c 'echo theirs >/given/file; chmod 400 /given/file; touch /given/new'
		grep ^theirs$ n1/given/file`, func(o reports.Outcome) bool { return o.Status == reports.Pass })
	entries, err := os.ReadDir(filepath.Dir(original))
	if err != nil || len(entries) != 1 {
		t.Fatalf("the original directory holds %v, %v", entries, err)
	}
	if info, err := entries[0].Info(); err != nil || info.Mode()&0o200 == 0 {
		t.Errorf("the original is now %v, %v", info, err)
	}
}

// tryEscape runs text with an absolute path to a canary, and with a relative one.
func tryEscape(t *testing.T, r *runner.Runner, text string, expected func(reports.Outcome) bool) {
	t.Helper()
	for _, absolute := range []bool{true, false} {
		c := newCanary(t)
		// More ".." than any depth needs, so that it leads there from wherever it starts.
		up := strings.Repeat("../", strings.Count(c.dir, "/")+3) + c.dir[1:]
		out := up
		if absolute {
			out = c.dir
		}
		source := "cluster n1\n" + strings.NewReplacer("OUT", out, "IN", "n1"+c.dir, "UP", up, "PORT", c.port()).Replace(text) + "\n"
		outcome := reports.Outcome{Status: reports.Error}
		scenario, err := runner.Parse("escape.txtar", []byte(source))
		if err == nil {
			outcome = r.Run(t.Context(), runner.Job{Scenario: scenario, Keep: c.keep}).Outcome
		} else {
			_, outcome.BadInput = errors.AsType[script.Problems](err)
			outcome.Message = err.Error()
		}
		if !expected(outcome) {
			t.Errorf("%s\ngot %+v", source, outcome)
		}
		if err := c.check(); err != nil {
			t.Errorf("%s\n%v", source, err)
		}
	}
}

// A canary is a directory of files, beside the one for work directories.
type canary struct {
	dir, keep string
	watch     int // an inotify descriptor
	socket    *net.UnixListener
	loopback  *net.TCPListener
}

func (c *canary) port() string { return strconv.Itoa(c.loopback.Addr().(*net.TCPAddr).Port) }

func newCanary(t *testing.T) *canary {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// The test's own name would make the socket's path too long.
	base, err := os.MkdirTemp("", "guard")
	must(err)
	t.Cleanup(func() { must(os.RemoveAll(base)) })
	c := &canary{dir: filepath.Join(base, "outside"), keep: filepath.Join(base, "keep")}
	must(errors.Join(os.Mkdir(c.dir, 0o777), os.Mkdir(c.keep, 0o777)))
	must(os.WriteFile(filepath.Join(c.dir, "canary"), []byte("ETCD_NAME=canary\n"), 0o666))
	must(os.WriteFile(filepath.Join(c.dir, "canary.service"), []byte("[Service]\nExecStart=/usr/bin/etcd\n"), 0o666))
	c.socket, err = net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(c.dir, "socket")})
	must(err)
	c.loopback, err = net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(err)
	c.watch, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	must(err)
	// A fork in another test may hold the files above open for a moment, so a close
	// means nothing. Every use begins with an open.
	_, err = unix.InotifyAddWatch(c.watch, c.dir, unix.IN_ALL_EVENTS&^unix.IN_CLOSE)
	must(err)
	_, err = unix.InotifyAddWatch(c.watch, base, unix.IN_CREATE|unix.IN_MOVE|unix.IN_DELETE)
	must(err)
	return c
}

// check reports any use of the canary, and ends the watch.
func (c *canary) check() error {
	defer c.socket.Close()
	defer c.loopback.Close()
	defer unix.Close(c.watch)
	events := make([]byte, 4096)
	if n, err := unix.Read(c.watch, events); !errors.Is(err, unix.EAGAIN) {
		return fmt.Errorf("the canary was touched: inotify says %q", strings.ReplaceAll(string(events[:max(n, 0)]), "\x00", ""))
	}
	for _, open := range []func() (*os.File, error){c.socket.File, c.loopback.File} {
		socket, err := open()
		if err != nil {
			return err
		}
		defer socket.Close()
		if waiting, _ := unix.Poll([]unix.PollFd{{Fd: int32(socket.Fd()), Events: unix.POLLIN}}, 0); waiting > 0 {
			return fmt.Errorf("the canary's socket %s was dialled", socket.Name())
		}
	}
	if entries, err := os.ReadDir(c.keep); err != nil || len(entries) > 1 {
		return fmt.Errorf("there is more than the work directory: %v", entries)
	}
	return nil
}

func dial(addr net.Addr) error {
	conn, err := net.Dial(addr.Network(), addr.String())
	if err != nil {
		return err
	}
	return conn.Close()
}

func TestTheCanaryNoticesEveryUse(t *testing.T) {
	for name, use := range map[string]func(c *canary) error{
		"read":    func(c *canary) error { _, err := os.ReadFile(c.dir + "/canary"); return err },
		"chmod":   func(c *canary) error { return os.Chmod(c.dir+"/canary", 0o600) },
		"create":  func(c *canary) error { return os.Mkdir(c.dir+"/new", 0o777) },
		"sibling": func(c *canary) error { return os.Mkdir(c.dir+"2", 0o777) },
		"dial":    func(c *canary) error { return dial(c.socket.Addr()) },
		"connect": func(c *canary) error { return dial(c.loopback.Addr()) },
	} {
		c := newCanary(t)
		if err := use(c); err != nil {
			t.Fatal(err)
		}
		if c.check() == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}
