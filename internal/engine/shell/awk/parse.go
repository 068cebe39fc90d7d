package awk

import (
	"regexp"
	"slices"
	"strings"
)

// maxNesting bounds how deep a program's statements and expressions lie.
const maxNesting = 500

var (
	blanks = regexp.MustCompile(`^(?:[ \t\r]|\\\n|#[^\n]*)*`)
	token  = regexp.MustCompile(`^(?s:"(?:\\.|[^"\\\n])*"|[A-Za-z_]\w*|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[-+*/%^=!<>]=|&&|\|\||\+\+|--|!~|>>|.)`)
	slash  = regexp.MustCompile(`^/((?:\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|[^/\n])+)/`)
)

// A parser turns a program into functions that act on its machine.
type parser struct {
	*machine
	rest     string
	printing bool // a ">" redirects
	nesting  int
}

func (p *parser) fail(why string) {
	p.refuse("cannot read the program at %.30q: %s", p.rest, why)
}

func (p *parser) descend() (ascend func()) {
	if p.nesting++; p.nesting > maxNesting {
		p.fail("it nests too deeply")
	}
	return func() { p.nesting-- }
}

func (p *parser) peek() string {
	p.rest = p.rest[len(blanks.FindString(p.rest)):]
	return token.FindString(p.rest)
}

// takeAny returns "" unless the next token is one of these.
func (p *parser) takeAny(tokens ...string) string {
	t := p.peek()
	if !slices.Contains(tokens, t) {
		return ""
	}
	p.rest = p.rest[len(t):]
	return t
}

func (p *parser) take(t string) bool { return p.takeAny(t) != "" }

func (p *parser) expect(t string) {
	if !p.take(t) {
		p.fail("it wants " + t)
	}
}

func (p *parser) skipAll(tokens ...string) {
	for p.takeAny(tokens...) != "" {
		p.call.Process.Step()
	}
}

func (p *parser) skipNewlines() { p.skipAll("\n") }

func isName(t string) bool { return t != "" && (t[0] == '_' || t[0]|0x20 >= 'a' && t[0]|0x20 <= 'z') }

func isOperand(t string) bool {
	return isName(t) || strings.ContainsAny(t, "0123456789") || len(t) > 1 && t[0] == '"'
}

func (p *parser) name() string {
	name := p.peek()
	if slices.Contains([]string{"getline", "function", "func", "nextfile", "do", "ARGV", "ARGC", "RS", "IGNORECASE", "OFMT", "CONVFMT"}, name) {
		p.lacks("%s", name)
	}
	if !isName(name) {
		p.fail("it wants a name")
	}
	p.take(name)
	return name
}

func (p *parser) pattern() string {
	match := slash.FindStringSubmatch(p.rest)
	if match == nil {
		p.fail("a pattern is empty or never closed")
	}
	p.rest = p.rest[len(match[0]):]
	return match[1]
}

// A program is the rules, by when they run.
type program struct{ begin, each, end []statement }

func (p *parser) program() (rules program) {
	for p.skipAll("\n", ";"); p.peek() != ""; p.skipAll("\n", ";") {
		switch {
		case p.take("BEGIN"):
			rules.begin = append(rules.begin, p.block())
		case p.take("END"):
			rules.end = append(rules.end, p.block())
		case p.peek() == "{":
			rules.each = append(rules.each, p.block())
		default:
			rules.each = append(rules.each, p.rule())
		}
	}
	return rules
}

func (p *parser) rule() statement {
	conditions, action, inRange := p.list(), p.printer("print", nil, "", expr{}), false
	if p.peek() == "{" {
		action = p.block()
	}
	return func() flow {
		if !inRange && !conditions[0].get().holds() {
			return onward
		}
		inRange = len(conditions) > 1 && !conditions[1].get().holds()
		return action()
	}
}
