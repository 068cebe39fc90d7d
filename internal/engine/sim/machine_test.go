package sim_test

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"weak"

	"golang.org/x/net/nettest"

	"github.com/etcdsim/etcdsim/harness"

	"github.com/etcdsim/etcdsim/harness/world"
)

func TestConnectionsPassNettest(t *testing.T) {
	simulate(t, func(r rig) {
		r.run("a", func() {
			nettest.TestConn(t, func() (c1, c2 net.Conn, stop func(), err error) {
				l := must(net.Listen("tcp", "10.0.0.1:0"))
				defer l.Close()
				c1, c2 = must(net.Dial("tcp", l.Addr().String())).(*net.TCPConn), must(l.Accept()).(*net.TCPConn)
				return c1, c2, func() { c1.Close(); c2.Close() }, nil
			})
		})
	}, harness.Params{Watchdog: 3 * time.Minute}) // its writers copy for many seconds in one simulated instant
}

func TestSocketsOfPackageNet(t *testing.T) {
	simulate(t, func(r rig) {
		r.start("b", func() {
			go func() {
				packets, buf := must(net.ListenPacket("udp", ":7")), make([]byte, 100)
				for {
					_, from, err := packets.ReadFrom(buf)
					check(err)
					must(packets.WriteTo([]byte(from.(*net.UDPAddr).IP.String()), from))
				}
			}()
			for l := must(net.Listen("tcp", "0.0.0.0:7")); ; {
				c := must(l.Accept())
				fmt.Fprint(c, string(must(io.ReadAll(c))), " from ", c.RemoteAddr().(*net.TCPAddr).IP)
				check(c.Close())
			}
		})
		time.Sleep(time.Second)
		got := r.run("a", func() {
			for _, addr := range []string{"10.0.0.3:7", "[fd00::3]:7"} {
				c := must(net.Dial("tcp", addr)).(*net.TCPConn)
				must((&net.Buffers{[]byte("h"), []byte("i")}).WriteTo(c))
				check(c.CloseWrite())
				fmt.Println(string(must(io.ReadAll(c))))
				u, buf := must(net.Dial("udp", addr)), make([]byte, 100)
				must(u.Write([]byte("who")))
				fmt.Println(string(buf[:must(u.Read(buf))]))
			}
			for _, addr := range []string{"127.0.0.1:7", "10.0.0.99:7"} {
				_, err := net.DialTimeout("tcp", addr, time.Second)
				fmt.Println(err)
			}
			_, err := net.Listen("tcp", "10.0.0.3:7")
			fmt.Println(err)
		})
		want := `hi from 10.0.0.1
10.0.0.1
hi from fd00::1
fd00::1
dial tcp 127.0.0.1:7: connect: connection refused
dial tcp 10.0.0.99:7: i/o timeout
listen tcp 10.0.0.3:7: bind: cannot assign requested address
`
		if got != want {
			t.Errorf("got:\n%swant:\n%s", got, want)
		}
	})
}

func TestEachHostHasItsOwnResolverAndRoots(t *testing.T) {
	simulate(t, func(r rig) {
		r.Must(r.AddRecord("db.corp.test A 10.1.1.1"))
		r.Must(r.WriteFile("a/etc/resolv.conf", []byte("nameserver 10.0.0.2\nsearch corp.test\n")))
		r.Must(r.WriteFile("b/etc/hosts", []byte("10.2.2.2 db\n")))
		r.Must(r.Trust(world.TrustOptions{System: true}, "a"))
		look := func() {
			fmt.Println(must(net.LookupHost("db")), must(x509.SystemCertPool()).Equal(x509.NewCertPool()))
		}
		if got, want := r.run("a", look)+r.run("b", look)+r.run("a", look), "[10.1.1.1] false\n[10.2.2.2] true\n[10.1.1.1] false\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestNothingLeadsOutOfAHost(t *testing.T) {
	outside := t.TempDir()
	canary := filepath.Join(outside, "canary")
	if err := os.WriteFile(canary, []byte("secret"), 0o644); err != nil {
		t.Fatal(err)
	}
	simulate(t, func(r rig) {
		r.Must(r.WriteFile("b/secret", []byte("secret")))
		r.run("a", func() {
			for _, name := range []string{canary, "../b/secret", "/../b/secret", "/etc/../../b/secret", "../../../../../.." + canary} {
				_, readErr := os.ReadFile(name)
				_, statErr := os.Lstat(name)
				_, rootErr := os.OpenRoot(filepath.Dir(name))
				_, rawErr := syscall.Open(name, os.O_RDONLY, 0)
				_, socketErr := net.Listen("unix", name+".sock")
				for i, err := range []error{
					readErr, statErr, rootErr, rawErr, socketErr, os.Chmod(name, 0), os.Truncate(name, 0), os.Remove(name), os.Rename(name, "/got"),
					os.Link(name, "/got"), os.Symlink(name, "/got"), os.Chtimes(name, time.Now(), time.Now()), os.Chdir(filepath.Dir(name)),
				} {
					if err == nil {
						t.Errorf("call %d reached %s", i, name)
					}
				}
			}
			if os.RemoveAll("/..") == nil {
				t.Error("the root was removed")
			}
			check(os.WriteFile("../../inside", nil, 0o644))
		})
		_, err := r.Stat("a/inside")
		r.Must(err)
		if data, err := os.ReadFile(canary); err != nil || string(data) != "secret" {
			t.Errorf("the canary holds %q: %v", data, err)
		}
	})
}

func TestFilesLookAlikeOnEveryMachine(t *testing.T) {
	simulate(t, func(r rig) {
		got := r.run("a", func() {
			check(os.MkdirAll("/d/locked", 0o777))
			for _, name := range strings.Fields("q c x a m") {
				check(os.WriteFile("/d/"+name, nil, 0o666))
			}
			check(os.Chmod("/d/locked", 0o555))
			err := os.WriteFile("/d/locked/f", nil, 0o666)
			info := must(os.Stat("/d"))
			fmt.Println(must(must(os.Open("/d")).Readdirnames(-1)), info.Mode(), info.Size(), info.ModTime().Year(), info.ModTime().YearDay())
			fmt.Println(err, errors.Is(err, fs.ErrPermission))
		})
		if want := "[a c locked m q x] drwxr-xr-x 4096 2026 1\nopen /d/locked/f: permission denied true\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestPowerLossKeepsWhatWasSynced(t *testing.T) {
	simulate(t, func(r rig) {
		outcomes := map[string]bool{}
		for range 20 {
			r.start("a", func() {
				f := must(os.Create("/log"))
				must(f.WriteString("synced"))
				check(f.Sync())
				must(f.WriteString(" loose"))
				select {}
			})
			time.Sleep(time.Second)
			r.Must(r.PowerOff("a"))
			data, err := r.ReadFile("a/log")
			r.Must(err)
			outcomes[string(data)] = true
		}
		if len(outcomes) != 2 || !outcomes["synced"] || !outcomes["synced loose"] {
			t.Errorf("the file held %v", outcomes)
		}
	})
}

func TestTheFileSystemAndLimitsDoNotShow(t *testing.T) {
	simulate(t, func(r rig) {
		got := r.run("a", func() {
			check(os.Mkdir("/d", 0o755))
			for _, name := range strings.Fields("q c x a m") {
				check(os.WriteFile("/d/"+name, []byte("x"), 0o666))
			}
			dir := must(os.Open("/d"))
			fmt.Println(must(dir.Readdirnames(2)), must(dir.Readdirnames(2)), must(dir.Readdirnames(2)))
			_, err := dir.Readdirnames(2)
			fmt.Println(err, must(must(os.Open("/d")).Seek(-32, io.SeekEnd)), must(dir.Seek(0, io.SeekStart)), must(dir.Readdirnames(1)))
			var limit syscall.Rlimit
			check(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
			fmt.Println(must(os.Stat("/d")).Sys().(*syscall.Stat_t).Blocks, limit.Cur == 524288 || runtime.GOOS != "linux")
		})
		if want := "[a c] [m q] [x]\nEOF 4064 0 [a]\n8 true\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestASynchronousWriteIsASync(t *testing.T) {
	simulate(t, func(r rig) {
		for _, flag := range []int{os.O_SYNC, syscall.O_DSYNC} {
			name := fmt.Sprint("/log", flag)
			r.start("a", func() {
				began := time.Now()
				must(must(os.OpenFile(name, os.O_CREATE|os.O_WRONLY|flag, 0o644)).WriteString("kept"))
				if took := time.Since(began); took < 500*time.Microsecond {
					t.Errorf("the write took %v", took)
				}
				select {}
			})
			time.Sleep(time.Second)
			r.Must(r.PowerOffLosing(world.LossAll, "a"))
			if data, err := r.ReadFile("a" + name); string(data) != "kept" {
				t.Errorf("got %q and %v", data, err)
			}
		}
	})
}

func TestADeadProcessesTimersHoldNothing(t *testing.T) {
	simulate(t, func(r rig) {
		var first weak.Pointer[[1000]byte]
		for i := range 200 {
			r.run("a", func() {
				held := new([1000]byte)
				if i == 0 {
					first = weak.Make(held)
				}
				time.AfterFunc(time.Hour, func() { held[0]++ })
			})
		}
		if first.Value() != nil {
			t.Error("the memory of the first process is still held")
		}
	})
}
