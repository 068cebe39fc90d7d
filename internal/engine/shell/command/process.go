package command

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/tools"
)

// DefaultPath is systemd's.
const DefaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// A Kernel is what a host does for a shell beyond package os.
type Kernel interface {
	// Fork runs main as a child process, with its own holds on files. The first three become its standard ones.
	Fork(files []*os.File, main func([]*os.File)) (pid int, err error)
	// Redirect makes files the caller's standard ones.
	Redirect(files [3]*os.File)
	// WithInit calls f as the harness.
	WithInit(f func(engine.Init))
	// IsUsers reports whether a program is one of the user's, which goes before a tool of that name.
	IsUsers(program string) bool
}

// A Process is the simulated process that calls run in. Only one of its goroutines runs at a time.
type Process struct {
	Kernel
	Tools    map[string]Tool
	Children []*Child // those that have not ended
	steps    int
}

// Step lets a little time pass, so that an endless loop leaves room for the rest of the world.
func (p *Process) Step() {
	const perMillisecond = 50
	if p.steps++; p.steps%perMillisecond == 0 {
		time.Sleep(time.Millisecond)
	}
}

// A Child is a process that another has started.
type Child struct {
	PID    int
	Done   chan struct{}
	Status int // as $? has it, once Done is closed
}

// Follow waits in the background for a child.
func (p *Process) Follow(pid int) *Child {
	child := &Child{PID: pid, Done: make(chan struct{})}
	p.Children = append(p.Children, child)
	go func() {
		defer close(child.Done)
		process, _ := os.FindProcess(pid)
		state, _ := process.Wait() // neither fails for a child
		child.Status = state.ExitCode()
		if status, _ := state.Sys().(syscall.WaitStatus); status.Signaled() {
			child.Status = 128 + int(status.Signal())
		}
		p.Children = slices.DeleteFunc(slices.Clone(p.Children), func(other *Child) bool { return other == child })
	}()
	return child
}

// Sub returns a call of other words, with the same environment and files.
func (c *Call) Sub(words ...string) *Call {
	return &Call{
		Name: words[0], Args: words[1:], Env: slices.Clone(c.Env), Dir: c.Dir, Files: maps.Clone(c.Files),
		Umask: c.Umask, Where: c.Where, Process: c.Process,
	}
}

// Become runs sub as the rest of the command.
func (c *Call) Become(sub *Call) {
	sub.Last = c.Last
	c.Status = sub.Run()
}

// Find returns the file that a name stands for, and whether that is a script on the disk. The
// host's programs are found whatever PATH says, and lie in any directory that a script names.
func (c *Call) Find(name string) (file string, isScript bool) {
	var candidates []string
	if strings.Contains(name, "/") {
		candidates = []string{c.Path(name)}
	} else {
		for dir := range strings.SplitSeq(cmp.Or(c.Getenv("PATH"), DefaultPath), ":") {
			candidates = append(candidates, c.Path(path.Join(dir, name)))
		}
	}
	for _, file := range candidates {
		if f, err := os.Open(file); err == nil { // the host's programs can be seen, but not opened
			info, err := f.Stat()
			f.Close()
			if strings.Contains(name, "/") || err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
				return file, true
			}
		}
	}
	file = "/usr/bin/" + path.Base(name)
	if info, err := os.Stat(file); err != nil || info.IsDir() {
		return "", false
	}
	return file, false
}

// Run runs the command and returns its status.
func (c *Call) Run() int {
	file, isScript := c.Find(c.Name)
	if name := path.Base(file); !isScript && c.Process.Tools[name] != nil && !c.Process.IsUsers(name) {
		c.Name = name
		time.Sleep(time.Millisecond) // what a process would have taken to start
		return c.RunTool(c.Process.Tools[name])
	}
	if c.Last {
		return c.Exec()
	}
	child := c.Start()
	<-child.Done
	return child.Status
}

// RunTool runs the call as tool, and returns its status.
func (c *Call) RunTool(tool Tool) int {
	return Catch(func() int {
		tool(c)
		return c.Status
	})
}

// Exec turns the process into the command. It returns only the status of a failure.
func (c *Call) Exec() int {
	c.Process.Redirect([3]*os.File{c.Files[0], c.Files[1], c.Files[2]})
	return c.launch(func(file string, argv []string) error {
		if err := os.Chdir(c.Dir); err != nil {
			return err
		}
		return syscall.Exec(file, argv, c.Env)
	})
}

// Start runs the command as a process. If it cannot, the child is done at once.
func (c *Call) Start() *Child {
	var child *Child
	status := c.launch(func(file string, argv []string) error {
		attr := &os.ProcAttr{Dir: c.Dir, Env: append([]string{}, c.Env...), Files: []*os.File{c.Files[0], c.Files[1], c.Files[2]}}
		process, err := os.StartProcess(file, argv, attr)
		if err == nil {
			child = c.Process.Follow(process.Pid)
		}
		return err
	})
	if child == nil {
		child = &Child{Done: make(chan struct{}), Status: status}
		close(child.Done)
	}
	return child
}

func (c *Call) launch(start func(file string, argv []string) error) (status int) {
	file, isScript := c.Find(c.Name)
	if file == "" {
		Refuse(c.Where, "etcdsim's hosts lack the command %q; docs/shell.md lists those that they have. "+
			"Put a script of that name on the host, or add a program with --program", c.Name)
	}
	for _, arg := range c.Args {
		if _, number, ok := strings.Cut(arg, "/dev/fd/"); ok && c.Descriptor("/dev/fd/"+number) != nil {
			c.Refuse("a process inherits only the descriptors 0, 1 and 2 here, so it cannot open %s; use a file", arg)
		}
	}
	if name := path.Base(file); !isScript && !c.Process.IsUsers(name) {
		if err := tools.Check(name, c.Args); err != nil {
			Refuse(c.Where, "%v", err)
		}
	}
	err := start(file, append([]string{c.Name}, c.Args...))
	if errors.Is(err, syscall.ENOEXEC) {
		err = start("/bin/sh", append([]string{"sh", file}, c.Args...))
	}
	switch _, gone := os.Stat(c.Dir); {
	case err == nil:
		return 0
	case errors.Is(err, syscall.ENOENT) && isScript && gone == nil:
		first, _, _ := strings.Cut(c.ReadFile(file), "\n")
		if strings.HasSuffix(first, "\r") {
			c.Warn("%q: bad interpreter, as the script's lines end in CRLF", first)
			return 126
		}
		Refuse(c.Where, "etcdsim's hosts lack the interpreter of %s, %q", file, first)
	case errors.Is(err, syscall.EAGAIN):
		c.TooManyProcesses()
	}
	c.OK(err)
	return 126
}

// TooManyProcesses refuses one more.
func (c *Call) TooManyProcesses() {
	c.Refuse("the host has %d processes, which is the limit", engine.MaxProcesses)
}

// Pipe returns the ends of a new pipe.
func Pipe() (r, w *os.File) {
	r, w, _ = os.Pipe() // a simulated one needs no descriptor
	return r, w
}
