// Package toolbox is a program that tries one thing of its host, and prints what it saw.
// The tests run it inside the world and in lockstep, and demand the same of both.
package toolbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func self(args ...string) *exec.Cmd { return exec.Command(must(os.Executable()), args...) }

// Main runs the tool that its arguments name. A service takes only flags, so it has them in TOOL.
func Main() {
	words := append(os.Args[1:], strings.Fields(os.Getenv("TOOL"))...)
	switch args := words[1:]; words[0] {
	case "upper":
		fmt.Print(strings.ToUpper(string(must(io.ReadAll(os.Stdin)))))
	case "exit":
		fmt.Fprintln(os.Stderr, "leaving")
		syscall.Exit(must(strconv.Atoi(args[0])))
	case "panic":
		explode()
	case "whoami":
		fmt.Println(must(os.Hostname()), os.Getuid(), must(os.Getwd()), os.Getenv("MOOD"), args, runtime.GOMAXPROCS(8))
	case "date":
		fmt.Println(time.Now().Format(time.DateOnly))
	case "spin":
		spin()
	case "flood":
		for {
			fmt.Println("y")
		}
	case "hold":
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGHUP)
		defer must(net.Listen("tcp", ":7000")).Close()
		fmt.Println("holding")
		fmt.Println("got", <-signals)
	case "run":
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		fmt.Println("ended:", cmd.Run())
	case "become":
		fmt.Println(syscall.Exec(must(exec.LookPath(args[0])), args, os.Environ()))
	case "note":
		fmt.Println(os.WriteFile("/dev/etcdsim/"+args[0], []byte(args[1]), 0o644))
	case "children":
		children()
	case "files":
		files()
	case "sockets":
		sockets()
	case "escape":
		escape(args[0])
	}
}

// spin is in no user's module, so the build does not count its turns.
//
//go:noinline
func spin() {
	for {
	}
}

func explode() { panic("boom") }

func children() {
	upper := self("upper")
	upper.Stdin = bytes.NewReader(bytes.Repeat([]byte("a"), 200_000))
	fmt.Println("piped:", bytes.Count(must(upper.Output()), []byte("A")))

	_, err := self("exit", "7").Output()
	failed, _ := errors.AsType[*exec.ExitError](err)
	fmt.Printf("code: %d %q\n", failed.ExitCode(), failed.Stderr)

	elsewhere := self("whoami")
	elsewhere.Dir, elsewhere.Env, elsewhere.Stdout = "/etc", []string{"MOOD=shy"}, must(os.Create("/out"))
	fmt.Print("to a file: ", elsewhere.Run(), " ", string(must(os.ReadFile("/out"))))

	flood := self("flood")
	lines := must(flood.StdoutPipe())
	fmt.Println("nobody reads:", flood.Start(), lines.Close(), flood.Wait())

	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	fmt.Println("too slow:", exec.CommandContext(ctx, "toolbox", "hold").Run())

	hold := self("hold")
	_ = hold.Start()
	time.Sleep(time.Second)
	fmt.Println("signalled:", hold.Process.Signal(syscall.SIGHUP), hold.Wait())

	fmt.Println("missing:", exec.Command("ls-of-the-machine").Run())
}

func files() {
	f := must(os.OpenFile("/f", os.O_CREATE|os.O_RDWR, 0o600))
	must(f.WriteString("one two"))
	must(f.Seek(4, io.SeekStart))
	must(f.WriteString("2"))
	fmt.Println("rest:", string(must(io.ReadAll(f))), f.Sync(), f.Truncate(5))
	fmt.Println("mapped:", string(must(syscall.Mmap(int(f.Fd()), 0, 5, syscall.PROT_READ, syscall.MAP_SHARED))))
	fmt.Println("same:", os.SameFile(must(f.Stat()), must(os.Stat("/../f"))), must(os.Stat("f")).Mode())
	fmt.Println("closed:", f.Close(), f.Close())
	fmt.Println("moved:", os.MkdirAll("/d/e", 0o755), os.Rename("/f", "/d/g"), os.Rename("/f", "/h"))
	fmt.Println("listed:", os.Chdir("d"), must(os.ReadDir(".")))
	_, err := os.Open("f")
	fmt.Println("gone:", err, os.IsNotExist(err))
}

func sockets() {
	listener := must(net.Listen("tcp", "127.0.0.1:7000"))
	client := must(net.Dial("tcp", "127.0.0.1:7000"))
	server := must(listener.Accept())
	began := time.Now()
	_ = server.SetReadDeadline(began.Add(time.Minute))
	_, err := server.Read(make([]byte, 1))
	fmt.Println("silent:", os.IsTimeout(err), time.Since(began))

	_ = client.SetWriteDeadline(time.Now().Add(time.Minute))
	sent, err := client.Write(make([]byte, 8<<20))
	fmt.Println("full:", os.IsTimeout(err), sent < 2<<20)
	_, _ = server.SetReadDeadline(time.Time{}), client.(*net.TCPConn).CloseWrite()
	fmt.Println("drained:", must(io.Copy(io.Discard, server)) == int64(sent))

	_ = listener.Close()
	_, err = net.Dial("tcp", "127.0.0.1:7000")
	fmt.Println("refused:", err)
	_, err = net.DialTimeout("tcp", "10.9.9.9:1", time.Second)
	fmt.Println("lost:", err)

	a, b := must(net.ListenPacket("udp", "127.0.0.1:1")), must(net.ListenPacket("udp", "127.0.0.1:2"))
	must(a.WriteTo([]byte("ping"), b.LocalAddr()))
	packet := make([]byte, 3)
	n, from, err := b.ReadFrom(packet)
	fmt.Println("datagram:", string(packet[:n]), from, err)
}

// escape tries routes to a file of the machine that package os does not know of.
func escape(path string) {
	_, err := os.ReadFile("/../../../../../../.." + path)
	fmt.Println("dots:", os.IsNotExist(err))
	_, err = unix.Open(path, unix.O_RDONLY, 0)
	fmt.Println("raw open:", err)
	fmt.Println("raw remove:", unix.Unlink(path))
	fmt.Println("link:", os.Symlink(path, "/link") != nil)
	_, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	fmt.Println("raw socket:", err)
}
