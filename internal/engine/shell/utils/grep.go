package utils

import (
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
	"github.com/etcdsim/etcdsim/internal/engine/shell/regex"
)

func compile(c *call, expr string, dialect regex.Dialect, ignoreCase bool) *regexp.Regexp {
	re, err := regex.Compile(expr, dialect, ignoreCase)
	if err != nil {
		c.Refuse("cannot use %v", err)
	}
	return re
}

type grepper struct {
	*call
	o       command.Options
	re      *regexp.Regexp // its first group is the match
	titled  bool
	matched bool
}

func grep(c *call) {
	c.Args = append(map[string][]string{"egrep": {"-E"}, "fgrep": {"-F"}}[c.Name], c.Args...)
	o := c.Options("E|extended-regexp F|fixed-strings G P|perl-regexp e|regexp= f|file= i|ignore-case v|invert-match w|word-regexp " +
		"x|line-regexp c|count o|only-matching q|quiet|silent s|no-messages n|line-number h|no-filename H|with-filename " +
		"l|files-with-matches m|max-count= A|after-context= B|before-context= C|context= r|R|recursive a|text color|colour? line-buffered")
	patterns := o.All("e")
	for _, name := range o.All("f") {
		patterns = append(patterns, allLines(c, []string{name})...)
	}
	if !o.Has("e", "f") {
		if len(o.Args) == 0 {
			c.Fail(2, "usage: grep [OPTION]... PATTERNS [FILE]...")
		}
		patterns, o.Args = o.Args[:1], o.Args[1:]
	}
	g := grepper{call: c, o: o, re: grepPattern(c, o, patterns), titled: (len(o.Args) > 1 || o.Has("H")) && !o.Has("h")}
	if o.Has("s") {
		c.Files[2] = nil
	}
	names := o.Args
	if o.Has("r") {
		names = nil
		for _, root := range append(o.Args, ".")[:max(1, len(o.Args))] {
			walk(c, root, func(name string, info fs.FileInfo, depth int) bool {
				if g.titled = g.titled || depth > 0 && !o.Has("h"); !info.IsDir() {
					names = append(names, name)
				}
				return true
			})
		}
	}
	if len(names) > 0 || !o.Has("r") {
		for name, r := range c.Inputs(names) {
			g.search(name, r)
		}
	}
	if c.Status *= 2; c.Status == 0 && !g.matched {
		c.Status = 1
	}
}

func grepPattern(c *call, o command.Options, patterns []string) *regexp.Regexp {
	choices := []string{`[^\x00-\x{10FFFF}]`} // matches nothing
	before, after := "", ""
	for expr := range strings.SplitSeq(strings.Join(patterns, "\n"), "\n") {
		var err error
		switch {
		case len(patterns) == 0:
			continue
		case o.Has("F"):
			expr = regexp.QuoteMeta(expr)
		case o.Has("P") && len(patterns) == 1:
			before, expr, after = splitLookaround(expr)
		case o.Has("E"):
			expr, err = regex.Translate(expr, regex.Extended)
		default:
			expr, err = regex.Translate(expr, regex.Basic)
		}
		if err != nil {
			c.Refuse("cannot use %v", err)
		}
		choices = append(choices, expr)
	}
	if o.Has("x") {
		before, after = "^", "$"
	} else if o.Has("w") {
		before, after = `^|\W`, `$|\W`
	}
	flags := map[bool]string{true: "(?i)"}[o.Has("i")]
	re, err := regexp.Compile(fmt.Sprintf("%s(?:%s)(?P<match>%s)(?:%s)", flags, before, strings.Join(choices, "|"), after))
	if err != nil {
		c.Refuse("cannot use the pattern %q: %v", strings.Join(patterns, "\n"), err)
	}
	if !o.Has("P") {
		re.Longest()
	}
	return re
}

// splitLookaround takes \K, a first (?<=...) and a last (?=...) out of one of Perl's patterns.
func splitLookaround(expr string) (before, match, after string) {
	parts := regexp.MustCompile(`^(?:(.*)\\K|\(\?<=((?:\\.|[^)])*)\))?(.*?)(?:\(\?=((?:\\.|[^)])*)\))?$`).FindStringSubmatch(expr)
	return parts[1] + parts[2], parts[3], parts[4]
}

func (g *grepper) search(name string, r io.Reader) {
	around := g.o.Int("C", 0)
	before, after, limit := g.o.Int("B", around), g.o.Int("A", around), g.o.Int("m", -1)
	var held []string
	number, printed, found, owed := 0, 0, 0, 0
	show := func(number int, mark, text string) {
		if printed > 0 && number > printed+1 && g.o.Has("A", "B", "C") {
			g.Println("--")
		}
		if printed = number; g.o.Has("n") {
			text = fmt.Sprint(number, mark, text)
		}
		g.title(name+mark, text)
	}
	for line := range g.Scan(r) {
		number, line = number+1, strings.TrimSuffix(line, "\n")
		selected := found != limit && g.re.MatchString(line) != g.o.Has("v")
		if selected {
			found, g.matched = found+1, true
		}
		switch {
		case selected && g.o.Has("q"):
			command.Exit(0)
		case selected && g.o.Has("l"):
			g.Println(name)
			return
		case g.o.Has("c"):
		case selected && g.o.Has("o"):
			for _, groups := range g.re.FindAllStringSubmatch(line, -1) {
				if match := groups[g.re.SubexpIndex("match")]; match != "" {
					show(number, ":", match)
				}
			}
		case selected:
			for i, text := range held {
				show(number-len(held)+i, "-", text)
			}
			show(number, ":", line)
			held, owed = nil, after
		case owed > 0:
			show(number, "-", line)
			owed--
		default:
			held = append(held, line)
			held = slices.Delete(held, 0, max(0, len(held)-before))
		}
		if found == limit && owed == 0 {
			break
		}
	}
	if g.o.Has("c") && !g.o.Has("q") {
		g.title(name+":", fmt.Sprint(found))
	}
}

func (g *grepper) title(title, text string) {
	if g.titled {
		text = title + text
	}
	g.Println(text)
}
