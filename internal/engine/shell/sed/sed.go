// Package sed is a host's sed. It follows GNU's, without the commands that read, write or run other files.
package sed

import (
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
	"github.com/etcdsim/etcdsim/internal/engine/shell/regex"
)

// Main is the tool.
func Main(c *command.Call) {
	o := c.Options("n|quiet|silent e|expression= f|file= E|r|regexp-extended i|in-place? u|unbuffered")
	parts := o.All("e")
	for _, name := range o.All("f") {
		parts = append(parts, c.ReadFile(name))
	}
	if len(parts) == 0 {
		parts, o.Args = o.Need(1)[:1], o.Args[1:]
	}
	dialect, script := regex.Basic, strings.Join(parts, "\n")
	if o.Has("E") {
		dialect = regex.Extended
	}
	edit := func(names []string, out io.Writer) {
		program, err := parse(script, dialect)
		if err != nil {
			c.Refuse("cannot follow the script %q: %v", script, err)
		}
		(&editor{call: c, program: program, quiet: o.Has("n"), out: out}).run(names)
	}
	if !o.Has("i") {
		edit(o.Args, c)
		return
	}
	for _, name := range o.Need(1) {
		var edited strings.Builder
		if old, suffix := c.ReadFile(name), o.Get("i", ""); suffix != "" {
			c.WriteFile(name+suffix, old)
		}
		edit([]string{name}, &edited)
		c.WriteFile(name, edited.String())
	}
}

type editor struct {
	call    *command.Call
	program []instruction
	quiet   bool
	out     io.Writer

	pull        func() (string, bool)
	ahead       string // a line that was read to see whether there is one
	line        int
	unended     bool // the line in the pattern space had no newline
	owed        bool // nor had the last one that was written
	space, hold string
	appended    string
	replaced    bool
	lastUsed    *regexp.Regexp
}

// An ending is how a cycle ends.
type ending int

const (
	goOn ending = iota
	printed
	deleted
	again // on what is left of the pattern space
	quit
)

func (e *editor) run(names []string) {
	pull, stop := iter.Pull(func(yield func(string) bool) {
		for _, r := range e.call.Inputs(names) {
			for line := range e.call.Scan(r) {
				if !yield(line) {
					return
				}
			}
		}
	})
	defer stop()
	e.pull = pull
	for end := goOn; end != quit && (end == again || e.read("")); {
		end = e.cycle()
		if end == printed {
			e.printSpace()
		}
		e.flush()
	}
}

func (e *editor) isLast() bool {
	if e.ahead == "" {
		e.ahead, _ = e.pull()
	}
	return e.ahead == ""
}

// read puts the next line into the pattern space, after prefix.
func (e *editor) read(prefix string) bool {
	if e.isLast() {
		return false
	}
	text, ended := strings.CutSuffix(e.ahead, "\n")
	e.space, e.unended, e.ahead, e.replaced = prefix+text, !ended, "", false
	e.line++
	return true
}

func (e *editor) write(text string) {
	if e.owed {
		text = "\n" + text
	}
	e.owed = false
	_, _ = io.WriteString(e.out, text) // a call exits if it cannot write
	if held, ok := e.out.(*strings.Builder); ok {
		e.call.CheckSize(held.Len())
	}
}

func (e *editor) print(text string) {
	if !e.unended {
		text += "\n"
	}
	e.write(text)
	e.owed = e.unended
}

func (e *editor) printSpace() {
	if !e.quiet {
		e.print(e.space)
	}
}

func (e *editor) flush() {
	if e.appended != "" {
		e.write(e.appended)
	}
	e.appended = ""
}

func (e *editor) cycle() ending {
	for at := 0; at < len(e.program); at++ {
		in := &e.program[at]
		selected := e.selects(in) != in.negated
		e.call.CheckSize(len(e.space) + len(e.hold) + len(e.appended))
		switch {
		case in.name == '{' && !selected:
			at = in.target
		case !selected:
		case in.name == 'b' || in.name == 't' || in.name == 'T':
			e.call.Process.Step()
			if in.name == 'b' || e.replaced == (in.name == 't') {
				at = in.target
			}
			e.replaced = e.replaced && in.name == 'b'
		default:
			if end := e.perform(in); end != goOn {
				return end
			}
		}
	}
	return printed
}

func (e *editor) pattern(re *regexp.Regexp) *regexp.Regexp {
	if re != nil {
		e.lastUsed = re
	}
	if e.lastUsed == nil {
		e.call.Fail(1, "no previous regular expression")
	}
	return e.lastUsed
}

func (e *editor) matches(a address) bool {
	switch a.kind {
	case '/':
		return e.pattern(a.re).MatchString(e.space)
	case '$':
		return e.isLast()
	case 'n':
		return e.line == a.n
	}
	return true
}

func (e *editor) selects(in *instruction) bool {
	if in.to.kind == 0 {
		return e.matches(in.from)
	}
	begins := !in.inRange
	if begins && !e.matches(in.from) {
		return false
	}
	if begins {
		in.began = e.line
	}
	switch in.to.kind {
	case 'n':
		in.inRange = e.line < in.to.n
	case '+':
		in.inRange = e.line < in.began+in.to.n
	default:
		in.inRange = begins && in.to.kind == '/' || !e.matches(in.to)
	}
	return true
}

func (e *editor) perform(in *instruction) ending {
	first, rest, several := strings.Cut(e.space, "\n")
	switch in.name {
	case 's':
		e.substitute(in)
	case 'y':
		e.space = in.mapping.Replace(e.space)
	case 'p':
		e.print(e.space)
	case 'P':
		e.write(first + "\n")
	case '=':
		e.write(fmt.Sprintln(e.line))
	case 'a':
		e.appended += in.text
	case 'i':
		e.write(in.text)
	case 'c':
		if !in.inRange {
			e.write(in.text)
		}
		return deleted
	case 'd':
		return deleted
	case 'D':
		if e.space = rest; several {
			e.call.Process.Step()
			return again
		}
		return deleted
	case 'n', 'N':
		return e.advance(in.name == 'N')
	case 'q', 'Q':
		if in.name == 'q' {
			e.printSpace()
		}
		e.call.Status = max(e.call.Status, in.nth)
		return quit
	case 'g':
		e.space = e.hold
	case 'G':
		e.space += "\n" + e.hold
	case 'h':
		e.hold = e.space
	case 'H':
		e.hold += "\n" + e.space
	case 'x':
		e.space, e.hold = e.hold, e.space
	}
	return goOn
}

func (e *editor) advance(joins bool) ending {
	if e.isLast() {
		return printed
	}
	prefix := e.space + "\n"
	if !joins {
		prefix = ""
		e.printSpace()
	}
	e.flush()
	e.read(prefix)
	return goOn
}

func (e *editor) substitute(in *instruction) {
	re, done := e.pattern(in.re), 0
	var result []byte
	changed := false
	for i, match := range re.FindAllStringSubmatchIndex(e.space, -1) {
		if i+1 == in.nth || i+1 > in.nth && in.global {
			result = re.ExpandString(append(result, e.space[done:match[0]]...), in.text, e.space, match)
			done, changed = match[1], true
			e.call.CheckSize(len(result))
		}
	}
	e.space, e.replaced = string(result)+e.space[done:], e.replaced || changed
	if changed && in.prints {
		e.print(e.space)
	}
}
