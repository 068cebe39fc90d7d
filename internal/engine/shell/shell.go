// Package shell is the sh and bash of a simulated host, with their tools.
//
// mvdan.cc/sh parses scripts and expands their words. This package runs the commands, as the library's
// own interpreter has no processes: it cannot exec, trap or send a signal, or use a descriptor above 2,
// and it reports what it lacks by an exit status, which a script can ignore. Here a job is a process of the
// host, a subshell is a goroutine with a copy of the state, and all that is lacking goes to [command.Refuse].
package shell

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
	"github.com/etcdsim/etcdsim/internal/engine/shell/utils"
	"github.com/etcdsim/etcdsim/internal/textfile"
)

func isShell(name string) bool {
	return name == engine.Sh || name == engine.Bash || name == "dash" || name == "ash"
}

// Has reports whether name is a shell or one of its tools.
func Has(name string) bool { return isShell(name) || utils.Tools()[name] != nil }

// Runs reports whether a program is one that [Has] knows, or the path of a script.
func Runs(program string) bool { return Has(program) || strings.Contains(program, "/") }

// Main runs the shell or tool of that name as the calling process, and never returns.
func Main(name string, kernel command.Kernel) {
	dir, _ := os.Getwd() // a simulated process always has one
	c := &command.Call{
		Name: name, Args: os.Args[1:], Env: os.Environ(), Dir: dir, Umask: 0o022, Last: true,
		Files:   map[int]*os.File{0: os.Stdin, 1: os.Stdout, 2: os.Stderr},
		Process: &command.Process{Kernel: kernel, Tools: utils.Tools()},
	}
	for _, dir := range []string{"/root", "/run", "/var/lib", "/var/log", "/var/run", "/var/tmp"} {
		_ = os.MkdirAll(dir, 0o755) // a script that needs one will say so
	}
	if isShell(name) {
		os.Exit(c.RunTool(run))
	}
	os.Exit(c.RunTool(c.Process.Tools[name]))
}

// A shell is the state that a subshell gets a copy of.
type shell struct {
	process *process
	name    string // $0
	params  []string
	scopes  []scope // the global one first
	funcs   map[string]function
	options map[string]bool // those of set and shopt
	traps   map[string]string
	files   files
	// replaced holds what the current statement has redirected, to be put back after it.
	replaced files
	dir      string
	dirs     []string // of pushd
	umask    fs.FileMode
	began    time.Time // when $SECONDS was zero

	status  int // $?
	jump    jump
	lastJob int // $!
	optChar int // where getopts is in its word

	frames   []frame // the script first, then each function and sourced file
	line     uint
	loops    int
	tested   bool // a failure here is a condition's, and so ends nothing
	trapping bool
	subshell bool // it shares its process with the shell that it is a copy of

	substituted int // the status of the command's last $(...)
}

type function struct {
	body *syntax.Stmt
	file string
}

type frame struct{ function, file string }

func run(c *command.Call) {
	sh := &shell{
		name: c.Name, scopes: []scope{{}}, funcs: map[string]function{}, traps: map[string]string{}, files: hold(c.Files), dir: c.Dir,
		options: map[string]bool{"inherit_errexit": c.Name != engine.Bash}, frames: []frame{{function: "main"}},
		umask: 0o022, began: time.Now(),
	}
	sh.process = newProcess(sh, c.Process, os.Getpid())
	sh.setStartingVariables(c)
	args := sh.setOptions(c, slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool {
		return slices.Contains([]string{"--login", "--noprofile", "--norc"}, arg)
	}), true)
	var text string
	switch {
	case sh.options["c"] && len(args) == 0:
		c.Refuse("the option -c needs a script")
	case sh.options["c"]:
		text, sh.params = args[0], args[min(2, len(args)):]
		if len(args) > 1 {
			sh.name = args[1]
		}
	case sh.options["s"] || len(args) == 0:
		text, sh.params = c.ReadFile("-"), args
	default:
		sh.name, sh.params, sh.frames[0].file = args[0], args[1:], args[0]
		if _, err := os.Stat(c.Path(args[0])); err != nil && c.Descriptor(args[0]) == nil {
			c.Refuse("the host has no script %s; give it as a file of the scenario", args[0])
		}
		text = c.ReadFile(args[0])
	}
	stmts := sh.parse(text)
	if sh.options["noexec"] {
		return
	}
	sh.runProcess(func() {
		if sh.options["c"] && len(stmts) > 0 {
			sh.process.last = stmts[len(stmts)-1]
		}
		sh.stmts(stmts)
	})
}

func (sh *shell) parse(text string) []*syntax.Stmt {
	return parse(sh.frames[len(sh.frames)-1].file, text)
}

// parse refuses text that it cannot read, as the mistake may be the parser's.
func parse(name, text string) []*syntax.Stmt {
	file, err := syntax.NewParser().Parse(strings.NewReader(textfile.Clean([]byte(text))), "")
	if err != nil {
		command.Refuse(name, "the shell cannot read this script: %v", err)
	}
	return file.Stmts
}

// copy returns a subshell, whose files must be released.
func (sh *shell) copy() *shell {
	sub := *sh
	sub.scopes = make([]scope, len(sh.scopes))
	for i, s := range sh.scopes {
		sub.scopes[i] = maps.Clone(s)
	}
	sub.funcs, sub.options, sub.files = maps.Clone(sh.funcs), maps.Clone(sh.options), sh.files.share()
	sub.frames, sub.dirs = slices.Clone(sh.frames), slices.Clone(sh.dirs)
	sub.traps, sub.replaced, sub.subshell = map[string]string{}, nil, true
	if sh.options["errtrace"] {
		sub.traps[onError] = sh.traps[onError]
	}
	return &sub
}

// finish runs body as all that is left of the shell, and returns the status that it exits with.
func (sh *shell) finish(body func()) int {
	sh.status = command.Catch(func() int {
		body()
		return sh.status
	})
	sh.jump = jump{}
	status := command.Catch(func() int {
		sh.runTrap(onExit)
		return sh.status
	})
	sh.files.release()
	return status
}
