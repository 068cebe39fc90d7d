package shell

import (
	"maps"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

// The keys of traps. That of a signal is its number.
const (
	onExit  = "0"
	onError = "ERR"
)

// A process is what a shell shares with its subshells.
type process struct {
	*command.Process
	main    *shell
	pid     int          // $$, which a job keeps from its parent
	last    *syntax.Stmt // the one that the process may turn into
	jobs    []*command.Child
	readers []*command.Child // of >(...), whose output is waited for

	pending []syscall.Signal // those whose traps have yet to run
	woken   chan struct{}    // has a value if a signal has come
	dying   bool
}

func newProcess(main *shell, p *command.Process, pid int) *process {
	return &process{Process: p, main: main, pid: pid, woken: make(chan struct{}, 1)}
}

// runProcess runs body as all that the process does.
func (sh *shell) runProcess(body func()) {
	p := sh.process
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM)
	go func() {
		for sig := range signals {
			p.receive(sig.(syscall.Signal))
		}
	}()
	status := sh.finish(func() {
		body()
		sh.checkSignals()
	})
	for _, reader := range p.readers {
		select {
		case <-reader.Done:
		case <-time.After(time.Second): // a job still holds its pipe
		}
	}
	os.Exit(status)
}

func (p *process) receive(sig syscall.Signal) {
	switch action, trapped := p.main.traps[strconv.Itoa(int(sig))]; {
	case !trapped:
		p.die(sig)
	case action != "":
		p.pending = append(p.pending, sig)
		select {
		case p.woken <- struct{}{}:
		default:
		}
	}
}

// die ends the process by a signal. Its children get that too, and the time to act on it,
// as all the processes of a unit do under systemd.
func (p *process) die(sig syscall.Signal) {
	p.dying = true
	children := p.Children
	for _, child := range children {
		_ = syscall.Kill(child.PID, sig) // it may have just ended
	}
	for _, child := range children {
		<-child.Done
	}
	last := p.main.copy()
	last.process, last.traps, last.status = newProcess(last, p.Process, p.pid), p.main.traps, 128+int(sig)
	last.finish(func() {})
	signal.Reset()
	_ = syscall.Kill(os.Getpid(), sig) // it does not return
}

// checkSignals comes between two commands.
func (sh *shell) checkSignals() {
	p := sh.process
	if p.dying {
		select {}
	}
	for sh == p.main && len(p.pending) > 0 && !sh.trapping {
		sig := p.pending[0]
		p.pending = p.pending[1:]
		sh.runTrap(strconv.Itoa(int(sig)))
	}
}

func (sh *shell) runTrap(key string) {
	action := sh.traps[key]
	if action == "" || sh.trapping && key != onExit {
		return
	}
	if key == onExit {
		delete(sh.traps, key)
	}
	status, pending, line := sh.status, sh.jump, sh.line
	sh.trapping, sh.jump = true, jump{}
	sh.stmts(sh.parse(strings.Repeat("\n", max(0, int(line)-1)) + action)) // $LINENO is that of the cause
	sh.status, sh.jump, sh.trapping = status, pending, false
}

func (sh *shell) trap(c *command.Call) {
	args := c.Options("+").Args
	if len(args) == 0 {
		c.Lacks("the listing of traps")
	}
	action := "-"
	if len(args) > 1 {
		action, args = args[0], args[1:]
	}
	for _, name := range args {
		key := strings.ToUpper(name)
		if key == "EXIT" {
			key = onExit
		} else if key != onError {
			key = strconv.Itoa(int(c.Signal(name)))
		}
		if sh.traps[key] = action; action == "-" {
			delete(sh.traps, key)
		}
	}
}

// fork runs a statement in a process of its own, with some of the files replaced.
func (sh *shell) fork(stmt *syntax.Stmt, replaced map[int]*os.File) *command.Child {
	sub := sh.copy()
	open := sub.files.plain()
	sub.files.release()
	maps.Copy(open, replaced)
	maps.DeleteFunc(open, func(fd int, _ *os.File) bool { return fd >= firstSubstitution })
	fds := slices.Sorted(maps.Keys(open))
	var lent []*os.File
	for _, fd := range fds {
		lent = append(lent, open[fd])
	}
	parent := sh.process
	pid, err := parent.Fork(lent, func(own []*os.File) {
		for i, fd := range fds {
			open[fd] = own[i]
		}
		sub.files, sub.subshell = hold(open), false
		sub.process = newProcess(sub, &command.Process{Kernel: parent.Kernel, Tools: parent.Tools}, parent.pid)
		sub.runProcess(func() { sub.job(stmt) })
	})
	if err != nil {
		sh.call("fork").TooManyProcesses()
	}
	return parent.Follow(pid)
}

// job runs the only statement of a process. Its redirections last, so that it lets go of the files that they replace.
func (sh *shell) job(stmt *syntax.Stmt) {
	if !sh.redirect(stmt.Redirs) {
		return
	}
	bare := &syntax.Stmt{Position: stmt.Position, Cmd: stmt.Cmd, Negated: stmt.Negated}
	if inner, ok := stmt.Cmd.(*syntax.Subshell); ok {
		bare.Cmd = &syntax.Block{Stmts: inner.Stmts}
	}
	sh.process.last = bare
	sh.stmt(bare)
}

func (sh *shell) background(stmt *syntax.Stmt) {
	null, _ := os.Open(os.DevNull) // every host has it
	defer null.Close()
	job := sh.fork(stmt, map[int]*os.File{0: null})
	sh.process.jobs = append(sh.process.jobs, job)
	sh.lastJob, sh.status = job.PID, 0
}

// findJob returns nil unless word is the PID of a job, or %N.
func (p *process) findJob(word string) *command.Child {
	for i, job := range p.jobs {
		if word == strconv.Itoa(job.PID) || word == "%"+strconv.Itoa(i+1) || word == "%%" && i == len(p.jobs)-1 {
			return job
		}
	}
	return nil
}

func (sh *shell) wait(c *command.Call) {
	p, o := sh.process, c.Options("n")
	jobs := p.jobs
	if len(o.Args) > 0 {
		jobs = nil
	}
	for _, word := range o.Args {
		if jobs = append(jobs, p.findJob(word)); jobs[len(jobs)-1] == nil {
			c.Fail(127, "pid %s is not a child of this shell", word)
		}
	}
	if o.Has("n") && len(jobs) == 0 {
		command.Exit(127)
	}
	ended := make(chan *command.Child, len(jobs))
	for _, job := range jobs {
		go func() {
			<-job.Done
			ended <- job
		}()
	}
	for left := len(jobs); left > 0; {
		select {
		case job := <-ended:
			if left--; o.Has("n") {
				p.jobs = slices.DeleteFunc(slices.Clone(p.jobs), func(other *command.Child) bool { return other == job })
				command.Exit(job.Status)
			}
		case <-p.woken:
			if len(p.pending) > 0 {
				command.Exit(128 + int(p.pending[0]))
			}
		}
	}
	if len(o.Args) > 0 {
		c.Status = jobs[len(jobs)-1].Status
	}
}

func (sh *shell) kill(c *command.Call) {
	for i, word := range c.Args {
		if job := sh.process.findJob(word); job != nil {
			c.Args[i] = strconv.Itoa(job.PID)
		}
	}
	sh.process.Tools["kill"](c)
	time.Sleep(time.Millisecond) // a signal to the shell itself comes before its next command
}

func (sh *shell) listJobs(c *command.Call) {
	if !c.Options("p r").Has("p") {
		c.Lacks("all but the option -p")
	}
	for _, job := range sh.process.jobs {
		if slices.Contains(sh.process.Children, job) {
			c.Println(strconv.Itoa(job.PID))
		}
	}
}
