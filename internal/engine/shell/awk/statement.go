package awk

import (
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// A flow says where a program goes after a statement: it is the word that jumps, if any.
type flow string

const (
	onward     flow = ""
	leaveLoop  flow = "break"
	nextTurn   flow = "continue"
	nextRecord flow = "next"
	exit       flow = "exit"
)

type statement func() flow

var forIn = regexp.MustCompile(`^\s*\w+\s+in\s+\w+\s*\)`)

func sequence(list []statement) flow {
	for _, s := range list {
		if f := s(); f != onward {
			return f
		}
	}
	return onward
}

func simple(do func()) statement {
	return func() flow {
		do()
		return onward
	}
}

func (p *parser) block() statement {
	var list []statement
	p.expect("{")
	for p.skipAll("\n", ";"); !p.take("}"); p.skipAll("\n", ";") {
		list = append(list, p.statement())
	}
	return func() flow { return sequence(list) }
}

func (p *parser) atEnd() bool { return slices.Contains([]string{"", "\n", ";", "}", ")"}, p.peek()) }

func (p *parser) statement() statement {
	defer p.descend()()
	p.skipNewlines()
	if p.peek() == "{" {
		return p.block()
	}
	switch word := p.takeAny("if", "while", "for", "print", "printf", "delete", "exit", "next", "break", "continue", ";"); word {
	case ";":
		return simple(func() {})
	case "if":
		return p.ifElse()
	case "while":
		condition := p.condition()
		return p.loop(func() bool { return condition.get().holds() }, p.statement())
	case "for":
		return p.forLoop()
	case "print", "printf":
		return p.print(word)
	case "delete":
		array := p.array(p.name())
		if !p.take("[") {
			return simple(func() { clear(array) })
		}
		keys := p.enclosed("]")
		return simple(func() { delete(array, p.key(keys)) })
	case "exit":
		status := p.optional(func() value { return number(float64(p.call.Status)) })
		return func() flow {
			p.call.Status = status.get().int() & 0xff
			return exit
		}
	case "":
		e := p.expression()
		return simple(func() { e.get() })
	default:
		return func() flow { return flow(word) }
	}
}

func (p *parser) optional(fallback func() value) expr {
	if p.atEnd() {
		return computed(fallback)
	}
	return p.expression()
}

func (p *parser) condition() expr {
	p.expect("(")
	return p.enclosed(")")[0]
}

func (p *parser) ifElse() statement {
	condition, then, otherwise := p.condition(), p.statement(), simple(func() {})
	p.skipAll("\n", ";")
	if p.take("else") {
		otherwise = p.statement()
	}
	return func() flow {
		if condition.get().holds() {
			return then()
		}
		return otherwise()
	}
}

func (p *parser) loop(next func() bool, body statement) statement {
	return func() flow {
		for next() {
			p.call.Process.Step()
			if f := body(); f == leaveLoop {
				break
			} else if f != onward && f != nextTurn {
				return f
			}
		}
		return onward
	}
}

func (p *parser) forLoop() statement {
	p.expect("(")
	if forIn.MatchString(p.rest) {
		return p.forEach()
	}
	var clauses []expr
	for _, closer := range []string{";", ";", ")"} {
		clauses = append(clauses, p.optional(func() value { return number(1) }))
		p.expect(closer)
	}
	body := p.statement()
	return func() flow {
		step := clauses[0]
		return p.loop(func() bool {
			step.get()
			step = clauses[2]
			return clauses[1].get().holds()
		}, body)()
	}
}

func (p *parser) forEach() statement {
	name := p.name()
	p.expect("in")
	array := p.array(p.name())
	p.expect(")")
	body := p.statement()
	return func() flow {
		keys := slices.SortedFunc(maps.Keys(array), func(a, b string) int { return compare(input(a), input(b)) })
		return p.loop(func() bool {
			if len(keys) == 0 {
				return false
			}
			p.assign(name, input(keys[0]))
			keys = keys[1:]
			return true
		}, body)()
	}
}

func (p *parser) print(word string) statement {
	var args []expr
	if !p.atEnd() && !strings.HasPrefix(p.peek(), ">") && p.peek() != "|" {
		p.printing = true
		args = p.list()
		p.printing = false
	}
	if len(args) == 1 && args[0].list != nil {
		args = args[0].list
	}
	if word == "printf" && len(args) == 0 {
		p.fail("printf has no format")
	}
	var file expr
	redirect := p.takeAny(">", ">>", "|")
	if redirect == "|" {
		p.lacks("pipes to commands")
	} else if redirect != "" {
		file = p.concatenation()
	}
	return p.printer(word, args, redirect, file)
}

func (m *machine) printer(word string, args []expr, redirect string, file expr) statement {
	return simple(func() {
		out := m.record + m.variables["ORS"].String()
		if word == "printf" {
			out = m.sprintf(args).String()
		} else if len(args) > 0 {
			out = m.join(args, "OFS") + m.variables["ORS"].String()
		}
		if redirect == "" {
			m.call.Print(out)
			return
		}
		name, flag := file.get().String(), os.O_APPEND
		if redirect == ">" && !slices.Contains(m.written, name) {
			flag, m.written = os.O_TRUNC, append(m.written, name)
		}
		f, err := m.call.Create(name, flag)
		m.call.Must(err)
		defer f.Close()
		_, err = io.WriteString(f, out)
		m.call.Must(err)
	})
}
