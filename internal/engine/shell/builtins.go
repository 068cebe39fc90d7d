package shell

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
	"github.com/etcdsim/etcdsim/internal/engine/shell/utils"
)

// control returns a builtin whose [command.Exit] ends the shell, or nil.
func (sh *shell) control(name string) command.Tool {
	switch name {
	case "exit":
		return func(c *command.Call) { command.Exit(number(c, sh.status) & 0xff) }
	case "return":
		return func(c *command.Call) { sh.jump, c.Status = jump{word: name}, number(c, sh.status)&0xff }
	case "break", "continue":
		return func(c *command.Call) {
			if sh.loops > 0 {
				sh.jump = jump{name, max(1, min(number(c, 1), sh.loops))}
			}
		}
	case "eval":
		return sh.eval
	case ".", "source":
		return sh.source
	case "exec":
		return sh.exec
	case "command", "builtin":
		return sh.command
	}
	return nil
}

// builtin returns any other builtin, or nil.
func (sh *shell) builtin(name string) command.Tool {
	switch name {
	case ":", "disown":
		return func(*command.Call) {}
	case "true", "false", "echo", "pwd":
		return sh.process.Tools[name]
	case "declare", "typeset", "local", "export", "readonly":
		return func(c *command.Call) { sh.declare(c, nil) }
	}
	return map[string]command.Tool{
		"set": sh.set, "shopt": sh.shopt, "shift": sh.shift, "unset": sh.unset, "printf": sh.printf, "test": sh.testBuiltin, "[": sh.testBuiltin,
		"cd": sh.cd, "pushd": sh.pushd, "popd": sh.popd, "type": sh.typeOf, "hash": sh.hash, "umask": sh.setUmask, "ulimit": ulimit,
		"read": sh.read, "mapfile": sh.mapfile, "readarray": sh.mapfile, "getopts": sh.getopts,
		"trap": sh.trap, "wait": sh.wait, "kill": sh.kill, "jobs": sh.listJobs,
	}[name]
}

// number returns the only argument.
func number(c *command.Call, fallback int) int {
	if len(c.Args) == 0 {
		return fallback
	}
	n, err := strconv.Atoi(strings.TrimSpace(c.Args[0]))
	if err != nil {
		c.Fail(2, "%s: numeric argument required", c.Args[0])
	}
	return n
}

func (sh *shell) eval(c *command.Call) {
	if stmts := sh.parse(strings.Repeat("\n", max(0, int(sh.line)-1)) + strings.Join(c.Args, " ")); len(stmts) > 0 {
		sh.nest(sh.frames[len(sh.frames)-1], stmts)
		c.Status = sh.status
	}
}

func (sh *shell) source(c *command.Call) {
	args := c.Options("+").Need(1)
	name := args[0]
	for dir := range strings.SplitSeq(sh.Get("PATH").Str, ":") {
		if info, err := os.Stat(path.Join(dir, name)); !strings.Contains(name, "/") && err == nil && info.Size() > 0 {
			name = path.Join(dir, name)
		}
	}
	f, err := c.Open(name)
	if !c.OK(err) {
		return
	}
	script := c.ReadAll(f)
	f.Close()
	if len(args) > 1 {
		defer func(params []string) { sh.params = params }(sh.params)
		sh.params = args[1:]
	}
	sh.status = 0
	sh.enter(frame{"source", name}, parse(name, script))
	c.Status = sh.status
}

func (sh *shell) exec(c *command.Call) {
	words := c.Options("+").Args
	if len(words) == 0 {
		sh.keepRedirections()
		return
	}
	c.Name, c.Args, c.Env = words[0], words[1:], sh.environment()
	delete(sh.traps, onExit)
	if sh.subshell {
		command.Exit(c.Run())
	}
	command.Exit(c.Exec())
}

func (sh *shell) command(c *command.Call) {
	o := c.Options("+v p")
	for _, name := range o.Args {
		if !o.Has("v") {
			sh.builtinOrCommand(o.Args, false)
			c.Status = sh.status
			return
		}
		if kind, text := sh.lookUp(c, name); kind == "" {
			c.Status = 1
		} else {
			c.Println(text)
		}
	}
}

// lookUp returns what a name is, in the words of "type -t", and its path if it has one.
func (sh *shell) lookUp(c *command.Call, name string) (kind, text string) {
	if _, ok := sh.funcs[name]; ok {
		return "function", name
	}
	if sh.control(name) != nil || sh.builtin(name) != nil {
		return "builtin", name
	}
	c.Env = []string{"PATH=" + sh.Get("PATH").Str}
	if file, _ := c.Find(name); file != "" {
		return "file", file
	}
	return "", ""
}

func (sh *shell) typeOf(c *command.Call) {
	o := c.Options("t p|P")
	for _, name := range o.Args {
		switch kind, text := sh.lookUp(c, name); {
		case kind == "" && len(o.Given) > 0:
			c.Status = 1
		case kind == "":
			c.Warn("%s: not found", name)
		case o.Has("t"):
			c.Println(kind)
		case o.Has("p"):
			c.Println(text)
		default:
			c.Println(name, "is", map[string]string{"function": "a function", "builtin": "a shell builtin", "file": text}[kind])
		}
	}
}

func (sh *shell) hash(c *command.Call) {
	for _, name := range c.Options("r").Args {
		if kind, _ := sh.lookUp(c, name); kind == "" {
			c.Warn("%s: not found", name)
		}
	}
}

func (sh *shell) shift(c *command.Call) {
	n := number(c, 1)
	if n < 0 || n > len(sh.params) {
		command.Exit(1)
	}
	sh.params = sh.params[n:]
}

func (sh *shell) printf(c *command.Call) {
	o := c.Options("+v=")
	if text := utils.Format(c, o.Need(1)); o.Has("v") {
		sh.setString(o.Get("v", ""), text)
	} else {
		c.Print(text)
	}
}

func (sh *shell) testBuiltin(c *command.Call) {
	for i := 0; i < len(c.Args)-1; i++ {
		if c.Args[i] == "-v" && (i == 0 || c.Args[i-1] == "!") && (len(c.Args) == i+2 || c.Args[i+2] == "]") && c.Args[i+1] != "]" {
			if c.Args[i] = "-z"; sh.isDefined(c.Args[i+1]) {
				c.Args[i] = "-n"
			}
		}
	}
	sh.process.Tools[c.Name](c)
}

func (sh *shell) cd(c *command.Call) {
	dir := append(c.Options("L P").AtMost(1), sh.Get("HOME").Str)[0]
	if dir == "-" {
		dir = sh.Get("OLDPWD").Str
		c.Println(dir)
	}
	dir = c.Path(path.Clean(dir))
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		err = &fs.PathError{Path: dir, Err: syscall.ENOTDIR}
	}
	c.Must(err)
	sh.setString("OLDPWD", sh.dir)
	sh.setString("PWD", dir)
	sh.dir = dir
}

func (sh *shell) pushd(c *command.Call) {
	from := sh.dir
	c.Options("").Need(1)
	sh.cd(c)
	sh.dirs = slices.Insert(sh.dirs, 0, from)
	c.Println(append([]string{sh.dir}, sh.dirs...)...)
}

func (sh *shell) popd(c *command.Call) {
	if c.Options("").AtMost(0); len(sh.dirs) == 0 {
		c.Fail(1, "directory stack empty")
	}
	c.Args, sh.dirs = sh.dirs[:1], sh.dirs[1:]
	sh.cd(c)
	c.Println(append([]string{sh.dir}, sh.dirs...)...)
}

func (sh *shell) setUmask(c *command.Call) {
	args := c.Options("").AtMost(1)
	if len(args) == 0 {
		c.Printf("%04o\n", sh.umask)
		return
	}
	mask, err := strconv.ParseUint(args[0], 8, 9)
	if err != nil {
		c.Lacks("the mask %q; it takes an octal number", args[0])
	}
	sh.umask = fs.FileMode(mask)
}

// ulimit accepts new limits, and leaves the host's as they are.
func ulimit(c *command.Call) {
	if o := c.Options("n c l u S H"); len(o.Args) == 0 && o.Has("n") {
		var limit syscall.Rlimit
		c.Must(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
		c.Printf("%d\n", limit.Cur)
	} else if len(o.Args) == 0 {
		c.Println("unlimited")
	}
}
