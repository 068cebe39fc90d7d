package script

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// fileUses are the paths that a script names. Vet collects them to find the archive files that
// nothing can use: a heading that looks like a marker, or a file under a misspelt host.
type fileUses struct {
	exact    []string
	variable []*regexp.Regexp // paths that depend on a variable
	anything bool             // the user's code may read any file
}

// add notes the paths of a line, whose words are given as spelled and as expanded.
func (u *fileUses) add(sc *scope, spelled []string, words []word, paths []string) {
	for _, name := range paths {
		u.exact = append(u.exact, path.Clean(name))
	}
	for i, w := range words {
		if !slices.Contains(paths, w.text) {
			continue
		}
		if pattern := sc.pathsOf(spelled[i]); pattern != nil {
			u.variable = append(u.variable, pattern)
		}
	}
}

// pathsOf returns what a word with variables may stand for in some run, or nil if it has none.
func (sc *scope) pathsOf(spelled string) *regexp.Regexp {
	const anyText, anyHost = "\x00t", "\x00h" // no scenario holds a NUL
	shape := expandWord(spelled, func(name string) string {
		switch value := sc.vars[name]; {
		case value == pickedHost:
			return anyHost
		case name == "$" || name == "WORK" && value == ".":
			return value
		}
		return anyText
	}).text
	if !strings.Contains(shape, "\x00") {
		return nil
	}
	hosts := slices.Sorted(maps.Keys(sc.hosts))
	for i, host := range hosts {
		hosts[i] = regexp.QuoteMeta(host)
	}
	expr := strings.NewReplacer(anyText, ".*", anyHost, "(?:"+strings.Join(hosts, "|")+")").
		Replace(regexp.QuoteMeta(path.Clean(shape)))
	pattern, _ := regexp.Compile("^" + expr + "(?:/|$)") // only a path that is no text fails, and names no file
	return pattern
}

func (u *fileUses) cover(name string) bool {
	if slices.ContainsFunc(u.exact, func(used string) bool { return within(name, used) }) {
		return true
	}
	// A name with spaces is a heading, unless a line spells it out.
	return !strings.Contains(name, " ") && (u.anything ||
		slices.ContainsFunc(u.variable, func(used *regexp.Regexp) bool { return used.MatchString(name) }))
}

// vetUses reports each archive file that is neither on a host nor named by a line.
func (sc *scope) vetUses(uses *fileUses, problems *problemList) {
	for _, f := range sc.files {
		top, _, nested := strings.Cut(f.Name, "/")
		if _, onHost := sc.hosts[top]; onHost && nested || uses.cover(f.Name) {
			continue
		}
		hint := `name it on a line or remove it; if it is meant as a heading, write "#" in place of "--"`
		if nested {
			hint = fmt.Sprintf("there is no host %s; %s", show(top),
				suggest(top, slices.Sorted(maps.Keys(sc.hosts)), "a host's file is HOST/PATH, such as n1/etc/hosts"))
		}
		problems.addf(f.Line, "this line starts the file %s, which nothing uses; %s", show(f.Name), hint)
	}
}
