package utils

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// launcher returns a tool that only runs a command, as what else it does has no meaning on
// a host. It takes the options of spec, and so many operands of its own.
func launcher(spec string, operands int) command.Tool {
	return func(c *call) { c.Become(c.Sub(c.Options("+" + spec).Need(operands + 1)[operands:]...)) }
}

// takeAssignments sets those that words begin with, and returns the rest.
func takeAssignments(c *call, words []string) []string {
	for ; len(words) > 0 && cmdline.IsAssignment(words[0]); words = words[1:] {
		c.Env.Set(words[0])
	}
	return words
}

func env(c *call) {
	o := c.Options("+i|ignore-environment u|unset=")
	c.Env = slices.DeleteFunc(slices.Clone(c.Env), func(kv string) bool {
		name, _, _ := strings.Cut(kv, "=")
		return o.Has("i") || slices.Contains(o.All("u"), name)
	})
	if words := takeAssignments(c, o.Args); len(words) > 0 {
		c.Become(c.Sub(words...))
	} else {
		c.Print(strings.Join(append(c.Env, ""), "\n"))
	}
}

func printenv(c *call) {
	if len(c.Options("").Args) == 0 {
		env(c)
	}
	for _, name := range c.Args {
		if value, ok := c.Env.Lookup(name); ok {
			c.Println(value)
		} else {
			c.Status = 1
		}
	}
}

// sudo drops the environment, as the real one does. Every user is root.
func sudo(c *call) {
	o := c.Options("+E|preserve-env u|user= g|group= H n|non-interactive i|login s|shell")
	if !o.Has("E") {
		c.Env = cmdline.Env{"PATH=" + command.DefaultPath, "HOME=/root", "USER=root"}
	}
	words := takeAssignments(c, o.Args)
	if len(words) == 0 {
		c.Lacks("a shell of its own; give it a command")
	}
	c.Become(c.Sub(words...))
}

func xargs(c *call) {
	o := c.Options("+n|max-args= L= I= 0|null d|delimiter= r|no-run-if-empty P|max-procs=")
	words, text := append(o.Args, "echo")[:max(1, len(o.Args))], c.ReadFile("-")
	var batches [][]string
	switch separator := unescape(o.Get("d", map[bool]string{true: `\0`}[o.Has("0")])); {
	case separator != "" && text != "":
		batches = [][]string{strings.Split(strings.TrimSuffix(text, separator), separator)}
	default:
		for line := range strings.Lines(text) {
			if items := xargsWords(line); len(items) > 0 && o.Has("I") {
				batches = append(batches, []string{strings.TrimSpace(line)})
			} else if len(items) > 0 {
				batches = append(batches, items)
			}
		}
	}
	items := slices.Concat(batches...)
	switch {
	case o.Has("I"):
		batches = slices.Collect(slices.Chunk(items, 1))
	case len(items) == 0 && !o.Has("r"):
		batches = [][]string{nil}
	case o.Int("L", 0) > 1:
		c.Lacks("-L with more than 1")
	case !o.Has("L"):
		batches = slices.Collect(slices.Chunk(items, max(1, o.Int("n", len(items)))))
	}
	for _, batch := range batches {
		sub := c.Sub(slices.Concat(words, batch)...)
		if o.Has("I") {
			sub = c.Sub(replaceAll(words, o.Get("I", ""), batch[0])...)
		}
		if sub.Run() != 0 {
			c.Status = 123
		}
	}
}

// xargsWords splits at blanks, and knows quotes and backslashes.
func xargsWords(line string) (words []string) {
	const piece = `"[^"]*"|'[^']*'|\\.`
	for _, word := range regexp.MustCompile(`(?:`+piece+`|\S)+`).FindAllString(line, -1) {
		words = append(words, regexp.MustCompile(piece).ReplaceAllStringFunc(word, func(quoted string) string {
			if quoted[0] == '\\' {
				return quoted[1:]
			}
			return quoted[1 : len(quoted)-1]
		}))
	}
	return words
}

func timeout(c *call) {
	o := c.Options("+s|signal= k|kill-after= preserve-status foreground")
	limit, sig := duration(c, o.Need(2)[0]), c.Signal(o.Get("s", "TERM"))
	child := c.Sub(o.Args[1:]...).Start()
	var late syscall.Signal
	after := func(wait time.Duration, sig syscall.Signal) {
		select {
		case <-child.Done:
		case <-time.After(cmp.Or(wait, forever)):
			late = sig
			_ = syscall.Kill(-child.PID, sig) // it may have just ended
		}
	}
	after(limit, sig)
	after(duration(c, o.Get("k", "0")), syscall.SIGKILL)
	<-child.Done
	if c.Status = child.Status; late != 0 && late != syscall.SIGKILL && !o.Has("preserve-status") {
		c.Status = 124
	}
}

func kill(c *call) {
	sig := syscall.SIGTERM
	if takeIf(c, "-s", "-n") != "" {
		sig = c.Signal(takeArgs(c, 1)[0])
	} else if len(c.Args) > 0 && strings.HasPrefix(c.Args[0], "-") && c.Args[0] != "--" {
		sig = c.Signal(takeArgs(c, 1)[0][1:])
	}
	if takeIf(c, "--"); len(c.Args) == 0 {
		c.Fail(2, "usage: kill [-s SIGNAL | -SIGNAL] PID...")
	}
	for _, word := range c.Args {
		pid, err := strconv.Atoi(word)
		switch {
		case err != nil:
			c.Warn("%s: arguments must be process or job IDs", word)
		case pid >= -1 && pid <= 1:
			c.Lacks("a use for the PID %d", pid)
		default:
			if err := syscall.Kill(pid, sig); err != nil {
				c.Warn("(%d) - %s", pid, command.Describe(err))
			}
		}
	}
}

func which(c *call) {
	for _, name := range c.Options("").Args {
		if file, _ := c.Find(name); file != "" {
			c.Println(file)
		} else {
			c.Status = 1
		}
	}
}

func id(c *call) {
	switch o := c.Options("u|user g|group G|groups n|name"); {
	case o.Has("n"):
		c.Println("root")
	case len(o.Given) > 0:
		c.Println("0")
	default:
		c.Println("uid=0(root) gid=0(root) groups=0(root)")
	}
}

func uname(c *call) {
	host, _ := os.Hostname() // every host has one
	o := c.Options("s n m")
	var words []string
	for _, part := range [][2]string{{"s", "Linux"}, {"n", host}, {"m", "x86_64"}} {
		if o.Has(part[0]) || len(o.Given) == 0 && part[0] == "s" {
			words = append(words, part[1])
		}
	}
	c.Println(words...)
}

// logger writes where the process's own errors go, which for a service is its log.
func logger(c *call) {
	o := c.Options("t|tag= p|priority= s|stderr")
	text := strings.Join(o.Args, " ")
	if text == "" {
		text = strings.TrimSuffix(c.ReadFile("-"), "\n")
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", o.Get("t", "root"), text)
}
