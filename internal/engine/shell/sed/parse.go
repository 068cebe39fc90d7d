package sed

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine/shell/regex"
)

// An address selects lines. The zero value is none.
type address struct {
	kind byte // '/' for a pattern, '$', 'n' for a number, '+' for so many more
	n    int
	re   *regexp.Regexp // nil stands for the one that was used last
}

type instruction struct {
	from, to address
	negated  bool
	name     byte
	text     string // what a, i and c write, what s puts in, or a label
	target   int    // where a jump goes, or a block ends
	re       *regexp.Regexp
	nth      int // the match that s replaces, or the status of q
	global   bool
	prints   bool
	mapping  *strings.Replacer

	inRange bool
	began   int // the line on which the range did
}

type parser struct {
	rest    string
	dialect regex.Dialect
	err     error
}

func (p *parser) failf(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.rest = ""
}

func (p *parser) skip(set string) { p.rest = strings.TrimLeft(p.rest, set) }

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *parser) next() byte {
	if p.rest == "" {
		p.failf("it ends too early")
		return 0
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

func (p *parser) until(set string) (text string) {
	end := strings.IndexAny(p.rest+set[:1], set)
	text, p.rest = p.rest[:end], p.rest[end:]
	return text
}

func (p *parser) number() (n int, ok bool) {
	before := p.rest
	p.skip("0123456789")
	n, err := strconv.Atoi(before[:len(before)-len(p.rest)])
	return n, err == nil
}

// delimited returns the text up to a delimiter, without the backslashes that protect others of it.
func (p *parser) delimited(delimiter byte, isPattern bool) string {
	var text []byte
	for p.err == nil {
		switch c := p.next(); {
		case c == delimiter:
			return string(text)
		case c == '\\' && p.take(string(delimiter)):
			if isPattern && strings.IndexByte(".*$", delimiter) >= 0 || !isPattern && delimiter == '&' {
				text = append(text, c)
			}
			text = append(text, delimiter)
		case c == '\\':
			text = append(text, c, p.next())
		case c == '[' && isPattern:
			inside := regexp.MustCompile(`^\^?\]?(?:\[:\w+:\]|[^\]])*\]`).FindString(p.rest)
			text, p.rest = append(append(text, c), inside...), p.rest[len(inside):]
		default:
			text = append(text, c)
		}
	}
	return ""
}

func (p *parser) compile(expr string, ignoreCase bool) *regexp.Regexp {
	if expr == "" {
		return nil
	}
	re, err := regex.Compile(expr, p.dialect, ignoreCase)
	if err != nil {
		p.failf("%w", err)
	}
	return re
}

func (p *parser) address() address {
	delimiter := byte('/')
	switch {
	case p.take("$"):
		return address{kind: '$'}
	case p.take("+"):
		n, _ := p.number()
		return address{kind: '+', n: n}
	case p.take(`\`):
		delimiter = p.next()
	case !p.take("/"):
		if n, ok := p.number(); ok {
			return address{kind: 'n', n: n}
		}
		return address{}
	}
	expr := p.delimited(delimiter, true)
	return address{kind: '/', re: p.compile(expr, p.take("I"))}
}

func parse(script string, dialect regex.Dialect) ([]instruction, error) {
	p := &parser{rest: script, dialect: dialect}
	var program []instruction
	var open []int
	labels := map[string]int{}
	for p.skip(" \t\n;"); p.rest != ""; p.skip(" \t\n;") {
		in := p.instruction()
		switch at := len(program); {
		case in.name == '{':
			open = append(open, at)
		case in.name == '}' && len(open) == 0:
			p.failf("a } closes nothing")
		case in.name == '}':
			program[open[len(open)-1]].target, open = at, open[:len(open)-1]
		case in.name == ':':
			labels[in.text] = at
		}
		program = append(program, in)
	}
	if len(open) > 0 {
		p.failf("a { is never closed")
	}
	labels[""] = len(program)
	for i, in := range program {
		if strings.IndexByte("btT", in.name) < 0 {
			continue
		}
		target, ok := labels[in.text]
		if !ok {
			p.failf("there is no label %q", in.text)
		}
		program[i].target = target
	}
	return program, p.err
}

func (p *parser) instruction() (in instruction) {
	in.from = p.address()
	if p.take(",") {
		p.skip(" ")
		in.to = p.address()
	}
	in.inRange = in.from == address{kind: 'n'} && in.to.kind == '/' // 0,/RE/ may end on the first line
	p.skip(" ")
	in.negated = p.take("!")
	p.skip(" ")
	switch in.name = p.next(); in.name {
	case '{':
		return in
	case '}', 'd', 'D', 'p', 'P', 'n', 'N', 'g', 'G', 'h', 'H', 'x', '=':
	case '#':
		p.until("\n")
	case ':', 'b', 't', 'T':
		in.text = strings.TrimSpace(p.until("\n;}"))
	case 'q', 'Q':
		p.skip(" ")
		in.nth, _ = p.number()
	case 'a', 'i', 'c':
		in.text = p.text()
	case 's':
		p.substitution(&in)
	case 'y':
		in.mapping = p.mapping()
	default:
		p.failf("the command %q is not among those that it has", in.name)
	}
	p.skip(" \t")
	if p.rest != "" && strings.IndexByte(";\n}#", p.rest[0]) < 0 {
		p.failf("it has no use for %q after the command %q", p.rest[0], in.name)
	}
	return in
}

func (p *parser) text() string {
	p.skip(" \t")
	if p.take(`\`) {
		p.take("\n")
	}
	var text []byte
	for p.rest != "" && p.rest[0] != '\n' {
		c := p.next()
		if c == '\\' && p.rest != "" {
			c = unescaped(p.next())
		}
		text = append(text, c)
	}
	return string(text) + "\n"
}

func unescaped(c byte) byte {
	if at := strings.IndexByte("ntr", c); at >= 0 {
		return "\n\t\r"[at]
	}
	return c
}

func (p *parser) substitution(in *instruction) {
	delimiter := p.next()
	expr, ignoreCase := p.delimited(delimiter, true), false
	in.text, in.nth = p.template(p.delimited(delimiter, false)), 1
	for {
		n, isNumber := p.number()
		switch {
		case isNumber:
			in.nth = n
		case p.take("g"):
			in.global = true
		case p.take("p"):
			in.prints = true
		case p.take("i") || p.take("I"):
			ignoreCase = true
		default:
			in.re = p.compile(expr, ignoreCase)
			return
		}
	}
}

// template translates a replacement for [regexp.Regexp.Expand].
func (p *parser) template(replacement string) string {
	return regexp.MustCompile(`(?s)\\.|[&$]`).ReplaceAllStringFunc(replacement, func(token string) string {
		switch c := token[len(token)-1]; {
		case c == '$':
			return "$$"
		case token == "&":
			return "${0}"
		case c >= '0' && c <= '9':
			return "${" + token[1:] + "}"
		case strings.IndexByte("ULEulx", c) >= 0:
			p.failf("it has no %s in a replacement", token)
		}
		return string([]byte{unescaped(token[1])}) + token[2:]
	})
}

func (p *parser) mapping() *strings.Replacer {
	delimiter, plain := p.next(), strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\\`, `\`)
	from := plain.Replace(p.delimited(delimiter, false))
	to := plain.Replace(p.delimited(delimiter, false))
	if len(from) != len(to) {
		p.failf("the two strings of y differ in length")
		return nil
	}
	var pairs []string
	for i := range len(from) {
		pairs = append(pairs, from[i:i+1], to[i:i+1])
	}
	return strings.NewReplacer(pairs...)
}
