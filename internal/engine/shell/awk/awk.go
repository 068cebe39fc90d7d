// Package awk is a host's awk: that of POSIX, without getline, pipes, other records than
// lines, and functions of the program's own. It refuses those.
package awk

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
	"github.com/etcdsim/etcdsim/internal/engine/shell/regex"
	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

const maxFields = 1 << 16

// A machine is the state of a running program.
type machine struct {
	refuse, lacks func(format string, args ...any) // those of call, which do not return

	call      *command.Call
	variables map[string]value
	arrays    map[string]map[string]value
	regexps   map[string]*regexp.Regexp
	record    string
	fields    []string
	written   []string // the files that ">" has emptied
}

// Main is the tool.
func Main(c *command.Call) {
	o := c.Options("+F|field-separator= v|assign= f|file=")
	m := &machine{call: c, refuse: c.Refuse, lacks: c.Lacks, arrays: map[string]map[string]value{}, regexps: map[string]*regexp.Regexp{}, variables: map[string]value{
		"FS": text(unescape(o.Get("F", " "))), "OFS": text(" "), "ORS": text("\n"), "SUBSEP": text("\x1c"), "NR": number(0),
	}}
	for _, variable := range c.Env {
		name, v, _ := strings.Cut(variable, "=")
		m.array("ENVIRON")[name] = input(v)
	}
	for _, word := range o.All("v") {
		m.assignWord(word)
	}
	p := &parser{machine: m}
	if o.Has("f") {
		p.rest = c.ReadFile(o.Get("f", ""))
	} else {
		p.rest, o.Args = o.Need(1)[0], o.Args[1:]
	}
	rules := p.program()
	if sequence(rules.begin) != exit && len(rules.each)+len(rules.end) > 0 {
		m.readAll(o.Args, rules.each)
	}
	sequence(rules.end)
}

func (m *machine) readAll(operands []string, rules []statement) {
	if !slices.ContainsFunc(operands, func(word string) bool { return !cmdline.IsAssignment(word) }) {
		operands = append(operands, "-")
	}
	for _, word := range operands {
		if cmdline.IsAssignment(word) {
			m.assignWord(word)
			continue
		}
		m.variables["FILENAME"], m.variables["FNR"] = text(word), number(0)
		for line := range m.call.Lines([]string{word}) {
			for _, counter := range []string{"NR", "FNR"} {
				m.variables[counter] = number(m.variables[counter].float() + 1)
			}
			m.setField(0, text(line))
			if sequence(rules) == exit {
				return
			}
		}
	}
}

func (m *machine) assignWord(word string) {
	name, v, _ := strings.Cut(word, "=")
	m.assign(name, input(unescape(v)))
}

func (m *machine) assign(name string, v value) {
	if name == "RS" {
		m.call.Lacks("RS")
	}
	m.variables[name] = v
}

func (m *machine) array(name string) map[string]value {
	if m.arrays[name] == nil {
		m.arrays[name] = map[string]value{}
	}
	return m.arrays[name]
}

func (m *machine) key(parts []expr) string { return m.join(parts, "SUBSEP") }

func (m *machine) join(parts []expr, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.get().String()
	}
	return strings.Join(texts, m.variables[separator].String())
}

func (m *machine) field(n int) value {
	switch {
	case n < 0:
		m.call.Fail(2, "attempt to access field %d", n)
	case n == 0:
		return input(m.record)
	case n <= len(m.fields):
		return input(m.fields[n-1])
	}
	return text("")
}

func (m *machine) setField(n int, v value) {
	if m.field(n); n == 0 {
		m.record, m.fields = v.String(), m.split(v.String(), m.variables["FS"].String())
		return
	}
	m.resize(max(n, len(m.fields)))
	m.fields[n-1] = v.String()
	m.resize(len(m.fields))
}

// resize makes the record anew from n fields.
func (m *machine) resize(n int) {
	if n < 0 || n > max(maxFields, len(m.fields)) {
		m.call.Refuse("a record cannot have %d fields; the limit is %d", n, maxFields)
	}
	m.fields = append(m.fields, make([]string, max(0, n-len(m.fields)))...)[:n]
	m.record = strings.Join(m.fields, m.variables["OFS"].String())
	m.call.CheckSize(len(m.record))
}

func (m *machine) split(s, separator string) []string {
	switch {
	case s == "" || separator == " ":
		return strings.Fields(s)
	case len(separator) <= 1:
		return strings.Split(s, separator)
	}
	return m.compile(separator).Split(s, -1)
}

func (m *machine) regexpOf(e expr) *regexp.Regexp {
	if e.pattern != "" {
		return m.compile(e.pattern)
	}
	return m.compile(cmp.Or(e.get().String(), "()"))
}

func (m *machine) compile(source string) *regexp.Regexp {
	if m.regexps[source] == nil {
		re, err := regex.Compile(source, regex.Awk, false)
		if err != nil {
			m.refuse("cannot use %v", err)
		}
		m.regexps[source] = re
	}
	return m.regexps[source]
}
