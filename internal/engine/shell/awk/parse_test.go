package awk

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

// read parses a program, and returns what is left of it and why it was refused, if it was.
func read(source string) (rest, refusal string) {
	refuse := func(format string, args ...any) {
		refusal = fmt.Sprintf(format, args...)
		command.Exit(1)
	}
	p := &parser{rest: source, machine: &machine{
		call: &command.Call{Process: &command.Process{}}, refuse: refuse, lacks: refuse,
		arrays: map[string]map[string]value{}, regexps: map[string]*regexp.Regexp{},
	}}
	command.Catch(func() int { p.program(); return 0 })
	return p.peek(), refusal
}

func TestWhatItCannotFollowIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		"{ print $1": "cannot read", "{ getline }": "getline", `{ print | "sort" }`: "pipes", "{ f(1) }": "the function f",
		"{ x = " + strings.Repeat("(", 5000): "nests too deeply",
	} {
		if _, refusal := read(source); !strings.Contains(refusal, want) {
			t.Errorf("%.20s: got %q, want %q", source, refusal, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`BEGIN { FS = ", " } /a[/]/ && $2 !~ "x" { n[$1]++; printf "%s\n", substr($0, 2) > "f" } END { for (k in n) if (k) print k; else exit 1 }`)
	f.Fuzz(func(t *testing.T, source string) {
		if rest, refusal := read(source); refusal == "" && rest != "" {
			t.Errorf("it stopped at %q without a word", rest)
		}
	})
}
