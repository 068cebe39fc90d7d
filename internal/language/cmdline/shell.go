// Package cmdline reads the command lines that people start etcd with: shell
// syntax, and the wrappers and containers in front of etcd's flags. It runs nothing.
package cmdline

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxExpansion bounds what variables may add to one text, in bytes.
const maxExpansion = 4 << 20

// An Env is a list of KEY=VALUE with each key at most once.
type Env []string

func (e Env) index(key string) int {
	return slices.IndexFunc(e, func(kv string) bool { return len(kv) > len(key) && kv[len(key)] == '=' && kv[:len(key)] == key })
}

// Lookup returns the value of a variable, and whether it is set.
func (e Env) Lookup(key string) (string, bool) {
	if i := e.index(key); i >= 0 {
		return e[i][len(key)+1:], true
	}
	return "", false
}

// Set adds assignments. A key that is there already keeps its place.
func (e *Env) Set(assignments ...string) {
	for _, kv := range assignments {
		key, _, _ := strings.Cut(kv, "=")
		if i := e.index(key); i >= 0 {
			(*e)[i] = kv
		} else {
			*e = append(*e, kv)
		}
	}
}

// IsName reports whether a variable can be called name.
func IsName(name string) bool { return name != "" && nameLen(name) == len(name) }

func nameLen(text string) int {
	for i, c := range []byte(text) {
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(text)
}

// IsAssignment reports whether word is NAME=VALUE.
func IsAssignment(word string) bool {
	key, _, ok := strings.Cut(word, "=")
	return ok && IsName(key)
}

// A Command is one simple command of a shell text, after expansion.
type Command struct {
	Line  int      // where it starts, from 1
	Args  []string // the program first; empty if the command only sets variables
	Env   Env      // what the program inherits; without a program, what the command sets
	Unset []string // the variables that it used and nobody set
}

// A SyntaxError is shell text that cannot be read.
type SyntaxError struct {
	Line   int
	Reason string
}

// Error returns "line LINE: REASON".
func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Split reads text as a POSIX shell would: quotes, continuation lines, comments,
// assignments, export, $VAR, ${VAR} and ${VAR:-DEFAULT}. Redirections are dropped,
// control flow is not followed, and $(COMMAND) stays in its word as written.
func Split(text string, env Env) ([]Command, error) {
	s := &shell{rest: text, line: 1, vars: slices.Clone(env), exported: slices.Clone(env)}
	for s.rest != "" {
		if err := s.step(); err != nil {
			return nil, &SyntaxError{s.line, err.Error()}
		}
	}
	s.endCommand()
	return s.commands, nil
}

type shell struct {
	rest           string
	line           int
	vars, exported Env
	expanded       int
	commands       []Command

	command  Command
	assigns  []string // those in front of the program
	word     strings.Builder
	inWord   bool // tells an empty quoted word from none
	redirect bool // the next word is a file
}

func (s *shell) take(n int) string {
	taken := s.rest[:n]
	s.rest, s.line = s.rest[n:], s.line+strings.Count(taken, "\n")
	return taken
}

func (s *shell) add(text string) {
	if s.command.Line == 0 {
		s.command.Line = s.line
	}
	s.word.WriteString(text)
	s.inWord = true
}

func (s *shell) step() error {
	switch c := s.rest[0]; {
	case c == ' ' || c == '\t':
		s.take(1)
		s.endWord()
	case strings.IndexByte("\n;&|()", c) >= 0:
		s.endCommand()
		s.take(1)
	case c == '#' && !s.inWord:
		comment, _, _ := strings.Cut(s.rest, "\n")
		s.take(len(comment))
	case c == '<' || c == '>':
		if fd := s.word.String(); fd == "1" || fd == "2" {
			s.word.Reset()
			s.inWord = false
		}
		s.endWord()
		s.take(len(s.rest) - len(strings.TrimLeft(s.rest, "<>&")))
		s.redirect = true
	case c == '\\':
		// Pasted text often has spaces after the backslash that continues a line.
		if after := strings.TrimLeft(s.rest[1:], " \t"); after == "" || after[0] == '\n' {
			s.take(min(len(s.rest), len(s.rest)-len(after)+1))
		} else {
			s.add(s.take(2)[1:])
		}
	case c == '\'':
		end := strings.IndexByte(s.rest[1:], '\'')
		if end < 0 {
			return errors.New("a single quote is never closed")
		}
		s.add(s.take(end + 2)[1 : end+1])
	case c == '"':
		return s.doubleQuoted()
	case c == '$' || c == '`':
		return s.expand(false)
	default:
		s.add(s.take(1))
	}
	return nil
}

func (s *shell) doubleQuoted() error {
	start := s.line
	s.take(1)
	s.add("")
	for s.rest != "" {
		switch c := s.rest[0]; {
		case c == '"':
			s.take(1)
			return nil
		case c == '$' || c == '`':
			if err := s.expand(true); err != nil {
				return err
			}
		case c == '\\' && len(s.rest) > 1 && strings.IndexByte("\"\\$`\n", s.rest[1]) >= 0:
			s.add(strings.TrimSuffix(s.take(2)[1:], "\n"))
		default:
			s.add(s.take(1))
		}
	}
	s.line = start
	return errors.New("a double quote is never closed")
}

func (s *shell) expand(quoted bool) error {
	var name, fallback string
	switch after := s.rest[1:]; {
	case s.rest[0] == '`' || strings.HasPrefix(after, "("):
		return s.substitution()
	case strings.HasPrefix(after, "{"):
		end := strings.IndexByte(after, '}')
		if end < 0 {
			return errors.New("${ is never closed")
		}
		inside := s.take(end + 2)[2 : end+1]
		name, fallback = inside[:nameLen(inside)], inside[nameLen(inside):]
	case nameLen(after) > 0:
		name = s.take(1 + nameLen(after))[1:]
	case strings.HasPrefix(after, "@") || strings.HasPrefix(after, "*"):
		s.take(2)
		return nil
	default:
		s.add(s.take(1))
		return nil
	}
	value, set := s.vars.Lookup(name)
	operator := strings.TrimPrefix(fallback, ":")
	if hasDefault := operator != "" && (operator[0] == '-' || operator[0] == '='); hasDefault && (!set || value == "" && fallback[0] == ':') {
		value = operator[1:]
	} else if !set {
		s.command.Unset = append(s.command.Unset, name)
	}
	if s.expanded += len(value); s.expanded > maxExpansion {
		return fmt.Errorf("variables expand to more than %d MiB", maxExpansion>>20)
	}
	if quoted || s.assigning() {
		s.add(value)
		return nil
	}
	for _, c := range []byte(value) {
		if c == ' ' || c == '\t' || c == '\n' {
			s.endWord()
		} else {
			s.add(string([]byte{c}))
		}
	}
	return nil
}

func (s *shell) substitution() error {
	if s.rest[0] == '`' {
		if end := strings.IndexByte(s.rest[1:], '`'); end >= 0 {
			s.add("$(" + s.take(end + 2)[1:end+1] + ")")
			return nil
		}
		return errors.New("a backquote is never closed")
	}
	depth := 0
	for i := range len(s.rest) {
		switch s.rest[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				s.add(s.take(i + 1))
				return nil
			}
		}
	}
	return errors.New("$( is never closed")
}

// assigning reports whether the word so far sets a variable.
func (s *shell) assigning() bool {
	return (len(s.command.Args) == 0 || s.command.Args[0] == "export") && IsAssignment(s.word.String())
}

func (s *shell) endWord() {
	switch word := s.word.String(); {
	case !s.inWord:
	case s.redirect:
		s.redirect = false
	case len(s.command.Args) == 0 && IsAssignment(word):
		s.assigns = append(s.assigns, word)
	default:
		s.command.Args = append(s.command.Args, word)
	}
	s.word.Reset()
	s.inWord = false
}

func (s *shell) endCommand() {
	s.endWord()
	c, assigns := s.command, s.assigns
	s.command, s.assigns, s.redirect = Command{}, nil, false
	export := len(c.Args) > 0 && c.Args[0] == "export"
	if export {
		assigns, c.Args = c.Args[1:], nil
	}
	if len(c.Args) > 0 {
		c.Env = slices.Clone(s.exported)
		c.Env.Set(assigns...)
		s.commands = append(s.commands, c)
		return
	}
	for _, kv := range assigns {
		key, _, hasValue := strings.Cut(kv, "=")
		if !hasValue {
			value, _ := s.vars.Lookup(key)
			kv += "=" + value
		}
		s.vars.Set(kv)
		c.Env.Set(kv)
		if export || s.exported.index(key) >= 0 {
			s.exported.Set(kv)
		}
	}
	if len(c.Env) > 0 {
		s.commands = append(s.commands, c)
	}
}
