package script

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

func outputCommands() []command {
	stream := func(name string) command {
		return command{
			name: name, args: "PATTERN", options: []option{countOption()},
			asserts: true, negatable: true, keepsOutput: true, dashedArgs: true, place: mainLine,
			summary: "Checks that the last command's " + name + " has a match.",
			parse: func(p *parser) action {
				if p.under("eventually", "always") {
					p.problemf("it would look at the same output each time; to wait for output, use %q", "eventually on -"+name+"=PATTERN HOST ...")
				}
				return parseMatch(p, func() string { return name })
			},
		}
	}
	return []command{stream("stdout"), stream("stderr"), {
		name: "stdin", args: "FILE", keepsOutput: true, place: alone,
		summary: "Feeds a file to the next on.",
		detail:  "Each attempt of an `eventually` gets all of it. FILE may be `stdout` or `stderr`.",
		parse: func(p *parser) action {
			name := p.next("FILE").source()
			return func(s *step) error {
				text, err := s.read(name)
				s.stdin = []byte(text)
				return err
			}
		},
	}, {
		name: "cmp", args: "FILE1 FILE2", asserts: true, negatable: true, keepsOutput: true,
		summary: "Checks that two files are the same.",
		detail:  "Either may be `stdout` or `stderr`.",
		parse: func(p *parser) action {
			return parseCompare(p, func(_ *step, text string) (string, error) { return text, nil })
		},
	}, {
		name: "cmpenv", args: "FILE1 FILE2", asserts: true, negatable: true, keepsOutput: true, place: mainLine,
		summary: "Like cmp, after replacing the variables in FILE2.",
		parse: func(p *parser) action {
			return parseCompare(p, func(s *step, text string) (string, error) {
				used := s.scope.lookup(s.live)
				text = expandText(text, used.value)
				return text, outcome.Unseen(used.err)
			})
		},
	}}
}

func countOption() option {
	return option{name: "count", value: "N", help: "There must be exactly this many matches."}
}

// parseMatch reads -count and PATTERN, and then calls source for what to search.
func parseMatch(p *parser, source func() string) action {
	count := p.option("count").number(1, math.MaxInt32)
	pattern := p.next("PATTERN").textPattern()
	name := source()
	negated := p.under("!")
	if negated && count > 0 {
		p.problemf("-count does not go with !; state the count that you expect")
	}
	return func(s *step) error {
		text, err := s.compared(name, negated)
		if err != nil {
			return err
		}
		return s.match(pattern, count, name, text)
	}
}

// match checks that text, which messages call name, has count matches, or any if count is zero.
func (s *step) match(pattern *regexp.Regexp, count int, name, text string) error {
	if count > 0 {
		if got := len(pattern.FindAllStringIndex(text, -1)); got != count {
			return fmt.Errorf("want %d matches of `%s` in %s, got %d:\n%s", count, patternText(pattern), name, got, excerpt(text))
		}
		return nil
	}
	at := pattern.FindStringIndex(text)
	if at == nil {
		return fmt.Errorf("want %s to match `%s`, got:\n%s", name, patternText(pattern), excerpt(text))
	}
	line, _, _ := strings.Cut(text[strings.LastIndex(text[:at[0]], "\n")+1:], "\n")
	s.trueFor = "the line: " + excerpt(line)
	return nil
}

func parseCompare(p *parser, prepare func(s *step, text string) (string, error)) action {
	first, second := p.next("FILE1").source(), p.next("FILE2").source()
	if first == second && !p.failed() {
		p.problemf("a file always equals itself; name two different files")
	}
	negated := p.under("!")
	return func(s *step) error {
		got, err := s.compared(first, negated)
		if err != nil {
			return err
		}
		want, err := s.compared(second, negated)
		if err == nil {
			want, err = prepare(s, want)
		}
		if err != nil || got == want {
			return err
		}
		return fmt.Errorf("%s and %s differ:\n%s", first, second, excerpt(string(diff.Diff(first, []byte(got), second, []byte(want)))))
	}
}

// read returns a file, or the output that the word stdout or stderr stands for.
func (s *step) read(name string) (string, error) {
	switch name {
	case "stdout":
		return s.out.stdout, nil
	case "stderr":
		return s.out.stderr, nil
	}
	data, err := s.world.ReadFile(name)
	return string(data), err
}

// compared is like read, but does not let a mistyped name satisfy a negation.
func (s *step) compared(name string, negated bool) (string, error) {
	if negated && !s.out.spoke && (name == "stdout" || name == "stderr") {
		return "", outcome.Badf("there is no %s to look at, as the last command that used a host prints nothing; "+
			"put this line right after the one whose output it checks, or use %q for etcd's log", name, "! logged")
	}
	text, err := s.read(name)
	if negated && isFailure(err) {
		return "", outcome.Badf("%s; to assert that there is no such file, use %q", err.Error(), "! exists")
	}
	return text, err
}

// excerpt returns text for a message, without its middle if it is long.
func excerpt(text string) string {
	const half = 1000
	switch text = strings.TrimRight(text, "\n"); {
	case text == "":
		return "(nothing)"
	case len(text) > 2*half:
		text = text[:half] + "\n...\n" + text[len(text)-half:]
	}
	return strings.ToValidUTF8(text, "?")
}
