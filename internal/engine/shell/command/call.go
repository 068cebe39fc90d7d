// Package command is what the shell and its tools share: one call of a command, with its files and
// options, and how a name becomes a tool or a process. It runs only inside a simulated process, where
// package os reaches nothing but the host.
package command

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// MaxBytes bounds what one command may hold in memory, such as a line or the output of $(...).
const MaxBytes = 64 << 20

// A Tool is a command that runs inside the process that calls it.
type Tool func(*Call)

// A Call is one run of a command.
type Call struct {
	Name    string
	Args    []string // without the name
	Env     cmdline.Env
	Dir     string
	Umask   fs.FileMode
	Files   map[int]*os.File // by descriptor, with 0, 1 and 2
	Where   string           // such as "/run.sh:12"; "" outside a script
	Last    bool             // the process ends with this command, and so may turn into it
	Process *Process
	Status  int // what it exits with when it returns
}

// An exit unwinds a command. It never leaves [Catch].
type exit int

// Exit ends the command, or the shell, as os.Exit would if that were a process.
func Exit(status int) { panic(exit(status)) }

// Catch returns the result of f, or the status that it gave to [Exit].
func Catch(f func() int) (status int) {
	defer func() {
		switch e := recover().(type) {
		case nil:
		case exit:
			status = int(e)
		default:
			panic(e)
		}
	}()
	return f()
}

// Refuse makes the run an error of the scenario, whatever the script does with statuses
// and output. It is for all that a real host might have done and ours cannot. It never returns.
func Refuse(where, format string, args ...any) {
	text := strings.TrimPrefix(where+": "+fmt.Sprintf(format, args...), ": ")
	_ = os.WriteFile(engine.LacksFile, []byte(strings.ReplaceAll(text, "\n", `\n`)), 0) // it cannot fail on a host
	os.Exit(127)
}

// Refuse is [Refuse] in the command's name.
func (c *Call) Refuse(format string, args ...any) {
	Refuse(c.Where, "%s: %s", c.Name, fmt.Sprintf(format, args...))
}

// Lacks refuses a feature of the real command.
func (c *Call) Lacks(format string, args ...any) {
	Refuse(c.Where, "etcdsim's %s lacks %s", c.Name, fmt.Sprintf(format, args...))
}

// Warn prints a line to standard error, and makes the status 1.
func (c *Call) Warn(format string, args ...any) {
	fmt.Fprintf(c.Files[2], "%s: %s\n", c.Name, fmt.Sprintf(format, args...))
	c.Status = cmp.Or(c.Status, 1)
}

// Fail is Warn, and exits with status.
func (c *Call) Fail(status int, format string, args ...any) {
	c.Warn(format, args...)
	Exit(status)
}

// OK reports whether err is nil, and otherwise warns of it.
func (c *Call) OK(err error) bool {
	if errors.Is(err, syscall.EPIPE) {
		Exit(128 + int(syscall.SIGPIPE))
	}
	if err != nil {
		c.Warn("%s", Describe(err))
	}
	return err == nil
}

// Must is OK, and exits after an error.
func (c *Call) Must(err error) {
	if !c.OK(err) {
		Exit(c.Status)
	}
}

// Describe words an error as the C library would, for scripts that look for it.
func Describe(err error) string {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return err.Error()
	}
	text := strings.ToUpper(errno.Error()[:1]) + errno.Error()[1:]
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Path + ": " + text
	}
	return text
}

// Write writes to standard output, and exits if it cannot.
func (c *Call) Write(b []byte) (int, error) {
	if len(b) > 0 {
		_, err := c.Files[1].Write(b)
		c.Must(err)
	}
	return len(b), nil
}

// Print writes text as it is.
func (c *Call) Print(text string) { _, _ = c.Write([]byte(text)) }

// Println writes words, with spaces between them and a newline.
func (c *Call) Println(words ...string) { c.Print(strings.Join(words, " ") + "\n") }

// Printf writes formatted text.
func (c *Call) Printf(format string, args ...any) { c.Print(fmt.Sprintf(format, args...)) }

// Getenv returns "" for a variable that is not set.
func (c *Call) Getenv(key string) string {
	value, _ := c.Env.Lookup(key)
	return value
}

// Path returns the full path of a name. It refuses those of the kernel, of which a host has none.
func (c *Call) Path(name string) string {
	if name == "" {
		return ""
	}
	if !path.IsAbs(name) {
		name = path.Join(c.Dir, name)
	}
	name = path.Clean(name)
	if strings.HasPrefix(name, "/proc/") || strings.HasPrefix(name, "/sys/") {
		if _, err := os.Stat(name); err != nil {
			Refuse(c.Where, "etcdsim's hosts lack %s; give it as a file of the scenario", name)
		}
	}
	return name
}

// Descriptor returns the open file that a name such as /dev/stderr stands for, or nil.
func (c *Call) Descriptor(name string) *os.File {
	switch name {
	case "/dev/stdin":
		return c.Files[0]
	case "/dev/stdout":
		return c.Files[1]
	case "/dev/stderr":
		return c.Files[2]
	case "/proc/1/fd/1":
		return os.Stdout
	case "/proc/1/fd/2":
		return os.Stderr
	}
	dir, number := path.Split(name)
	if fd, err := strconv.Atoi(number); err == nil && (dir == "/dev/fd/" || dir == "/proc/self/fd/") {
		return c.Files[fd]
	}
	return nil
}

type borrowed struct{ *os.File }

func (borrowed) Close() error { return nil }

// Open opens a file to read. "-" is standard input.
func (c *Call) Open(name string) (io.ReadCloser, error) {
	if name == "-" {
		name = "/dev/stdin"
	}
	if f := c.Descriptor(name); f != nil {
		return borrowed{f}, nil
	}
	if device := Device(name); device != nil {
		return io.NopCloser(device), nil
	}
	return os.Open(c.Path(name))
}

// Create opens a file to write, with os.O_TRUNC or os.O_APPEND.
func (c *Call) Create(name string, flag int) (io.WriteCloser, error) {
	if f := c.Descriptor(name); f != nil {
		return borrowed{f}, nil
	}
	return os.OpenFile(c.Path(name), os.O_WRONLY|os.O_CREATE|flag, 0o666&^c.Umask)
}

// ReadAll returns all that r holds.
func (c *Call) ReadAll(r io.Reader) string {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	c.Must(err)
	c.CheckSize(len(data))
	return string(data)
}

// CheckSize refuses more than [MaxBytes].
func (c *Call) CheckSize(bytes int) {
	if bytes > MaxBytes {
		c.Refuse("it would hold more than %d MiB at once, which is the limit", MaxBytes>>20)
	}
}

// ReadFile returns what a file holds, or exits.
func (c *Call) ReadFile(name string) string {
	f, err := c.Open(name)
	c.Must(err)
	defer f.Close()
	return c.ReadAll(f)
}

// WriteFile replaces what a file holds, or exits.
func (c *Call) WriteFile(name, text string) {
	f, err := c.Create(name, os.O_TRUNC)
	c.Must(err)
	_, err = io.WriteString(f, text)
	c.Must(errors.Join(err, f.Close()))
}

// Inputs yields each file that can be opened, or else standard input if none is named.
func (c *Call) Inputs(names []string) iter.Seq2[string, io.Reader] {
	if len(names) == 0 {
		names = []string{"-"}
	}
	return func(yield func(string, io.Reader) bool) {
		visit := func(name string, f io.ReadCloser) bool {
			defer f.Close()
			return yield(name, f)
		}
		for _, name := range names {
			if f, err := c.Open(name); c.OK(err) && !visit(name, f) {
				return
			}
		}
	}
}

// Scan yields the lines of r, each with its newline if it has one.
func (c *Call) Scan(r io.Reader) iter.Seq[string] {
	return func(yield func(string) bool) {
		for in := bufio.NewReader(r); ; {
			line := c.ReadUntil(in, '\n')
			if line == "" || !yield(line) {
				return
			}
		}
	}
}

// ReadUntil returns the text up to and with a delimiter. At the end that is "".
func (c *Call) ReadUntil(in *bufio.Reader, delimiter byte) string {
	c.Process.Step()
	var line []byte
	for {
		part, err := in.ReadSlice(delimiter)
		line = append(line, part...)
		c.CheckSize(len(line))
		if !errors.Is(err, bufio.ErrBufferFull) {
			if !errors.Is(err, io.EOF) {
				c.OK(err)
			}
			return string(line)
		}
	}
}

// Lines yields the lines of all [Call.Inputs], without their newlines.
func (c *Call) Lines(names []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, r := range c.Inputs(names) {
			for line := range c.Scan(r) {
				if !yield(strings.TrimSuffix(line, "\n")) {
					return
				}
			}
		}
	}
}
