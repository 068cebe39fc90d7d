package cmdline

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// The limits of one text.
const (
	maxExpansion = 4 << 20 // in bytes
	maxCommands  = 10_000
)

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

// Split returns the simple commands of a text, with their words expanded as by bash. It runs nothing: redirections
// are dropped, every branch is taken, only a loop over words repeats, and $(COMMAND) stays in its word as written.
func Split(text string, env Env) ([]Command, error) {
	file, err := parse(text)
	if err != nil {
		return nil, err
	}
	s := &shell{vars: slices.Clone(env), exported: slices.Clone(env)}
	syntax.Walk(file, keepSubstitutions)
	syntax.Walk(file, s.visit)
	if s.err != nil {
		return nil, s.err
	}
	return s.commands, nil
}

// MustRun reports whether only running a script can tell what it starts: it takes
// a command's output, reads another file, or has conditions.
func MustRun(script string) (must bool) {
	file, err := parse(script)
	if err != nil {
		return false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.IfClause, *syntax.WhileClause, *syntax.CaseClause, *syntax.ForClause, *syntax.FuncDecl:
			must = true
		case *syntax.CallExpr:
			must = must || len(node.Args) > 0 && !IsEtcd(node.Args[0].Lit()) &&
				!slices.Contains([]string{"exec", "set", "echo"}, node.Args[0].Lit())
		}
		return !must
	})
	return must
}

var (
	// Pasted text often has spaces after the backslash that continues a line.
	looseContinuation = regexp.MustCompile(`(?m)\\[ \t]+$`)
	etcdWithFlags     = regexp.MustCompile(`etcd\S*\s+(\\\s+)?-|ETCD_\w+=`)
)

// parse passes over a line that is no shell and does not bear on etcd, as pasted text has prose and output.
func parse(text string) (*syntax.File, error) {
	const maxPassed = 100
	lines := strings.Split(looseContinuation.ReplaceAllString(text, `\`), "\n")
	for passed := 0; ; passed++ {
		file, err := syntax.NewParser().Parse(strings.NewReader(strings.Join(lines, "\n")), "")
		if err == nil {
			return file, nil
		}
		bad, ok := errors.AsType[syntax.ParseError](err)
		if !ok {
			return nil, &SyntaxError{1, "it is not a script for bash"}
		}
		at := min(max(1, int(bad.Pos.Line())), len(lines)) - 1
		continues := at > 0 && strings.HasSuffix(lines[at-1], `\`)
		if passed == maxPassed || lines[at] == "" || continues || bad.Incomplete || etcdWithFlags.MatchString(lines[at]) {
			return nil, &SyntaxError{at + 1, strings.Replace(bad.Text, "reached EOF", "the text ends", 1)}
		}
		lines[at] = ""
	}
}

// keepSubstitutions turns each $(COMMAND) into its own text.
func keepSubstitutions(node syntax.Node) bool {
	var parts []syntax.WordPart
	switch node := node.(type) {
	case *syntax.Word:
		parts = node.Parts
	case *syntax.DblQuoted:
		parts = node.Parts
	}
	for i, part := range parts {
		switch part.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			var text strings.Builder
			_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, part) // a Builder does not fail
			parts[i] = &syntax.SglQuoted{Left: part.Pos(), Right: part.End(), Value: text.String()}
		}
	}
	return true
}

type shell struct {
	vars, exported Env
	expanded       int
	steps          int
	commands       []Command
	command        Command // the one that is being read
	err            error
}

func (s *shell) Get(name string) expand.Variable {
	if user, ok := strings.CutPrefix(name, "HOME "); ok { // or else package expand would ask this machine
		return expand.Variable{Set: true, Kind: expand.String, Str: "~" + user}
	}
	if name == "@" || name == "*" {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: []string{}}
	}
	value, ok := s.vars.Lookup(name)
	if s.expanded += len(value); !ok || s.expanded > maxExpansion {
		return expand.Variable{}
	}
	if list, isList := strings.CutPrefix(value, listMark); isList {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: strings.Split(list, listMark)}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

// listMark comes before each element of an array.
const listMark = "\x00"

func (s *shell) Set(name string, v expand.Variable) error {
	s.vars.Set(name + "=" + v.String())
	return nil
}

func (s *shell) Each(func(string, expand.Variable) bool) {}

func (s *shell) check(err error) {
	if s.steps++; s.steps > 10*maxCommands || len(s.commands) > maxCommands {
		err = fmt.Errorf("it has more than %d commands", maxCommands)
	} else if s.expanded > maxExpansion {
		err = fmt.Errorf("variables expand to more than %d MiB", maxExpansion>>20)
	}
	if err != nil && s.err == nil {
		s.err = &SyntaxError{s.command.Line, err.Error()}
	}
}

// config returns the configuration for expanding a word, and notes the variables that it uses in vain.
func (s *shell) config(word *syntax.Word) *expand.Config {
	syntax.Walk(word, func(node syntax.Node) bool {
		pe, ok := node.(*syntax.ParamExp)
		if !ok || pe.Param == nil || !IsName(pe.Param.Value) {
			return true
		}
		if pe.Exp != nil && (pe.Exp.Op == syntax.ErrorUnset || pe.Exp.Op == syntax.ErrorUnsetOrNull) {
			pe.Exp = nil
		}
		if _, set := s.vars.Lookup(pe.Param.Value); !set && pe.Exp == nil {
			s.command.Unset = append(s.command.Unset, pe.Param.Value)
		}
		return false
	})
	return &expand.Config{Env: s}
}

func (s *shell) fields(words ...*syntax.Word) (all []string) {
	for _, word := range words {
		fields, err := expand.Fields(s.config(word), word)
		s.check(err)
		all = append(all, fields...)
	}
	return all
}

func (s *shell) assignment(as *syntax.Assign) string {
	value := ""
	if as.Append || as.Naked {
		value, _ = s.vars.Lookup(as.Name.Value)
	}
	if as.Array != nil {
		for _, element := range as.Array.Elems {
			if element.Value != nil {
				value += listMark + strings.Join(s.fields(element.Value), listMark)
			}
		}
	} else if as.Value != nil {
		more, err := expand.Literal(s.config(as.Value), as.Value)
		s.check(err)
		value += more
	}
	return as.Name.Value + "=" + value
}

func (s *shell) visit(node syntax.Node) bool {
	if node == nil || s.err != nil {
		return false
	}
	s.command = Command{Line: max(1, int(node.Pos().Line()))}
	switch node := node.(type) {
	case *syntax.Redirect:
	case *syntax.DeclClause:
		s.assign(node.Args, node.Variant.Value == "export")
	case *syntax.CallExpr:
		s.call(node)
	case *syntax.ForClause:
		loop, ok := node.Loop.(*syntax.WordIter)
		if !ok {
			return true
		}
		for _, item := range s.fields(loop.Items...) {
			s.vars.Set(loop.Name.Value + "=" + item)
			s.check(nil)
			for _, stmt := range node.Do {
				syntax.Walk(stmt, s.visit)
			}
		}
	default:
		return true
	}
	return false
}

func (s *shell) call(node *syntax.CallExpr) {
	if s.command.Args = s.fields(node.Args...); len(s.command.Args) == 0 {
		s.assign(node.Assigns, false)
		return
	}
	s.command.Env = slices.Clone(s.exported)
	for _, as := range node.Assigns {
		s.command.Env.Set(s.assignment(as))
	}
	s.commands = append(s.commands, s.command)
}

func (s *shell) assign(assigns []*syntax.Assign, export bool) {
	for _, as := range assigns {
		if as.Name == nil {
			continue
		}
		kv := s.assignment(as)
		s.vars.Set(kv)
		if as.Array != nil {
			continue
		}
		s.command.Env.Set(kv)
		if export || s.exported.index(as.Name.Value) >= 0 {
			s.exported.Set(kv)
		}
	}
	if len(s.command.Env) > 0 {
		s.commands = append(s.commands, s.command)
	}
}
