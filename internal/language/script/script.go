// Package script is the scenario language: it vets a scenario file, runs it in
// a world, and describes its commands.
//
// A scenario is a txtar archive: a script, and then the files that it uses. Each line is
//
//	[CONDITION]... [PREFIX]... COMMAND [OPTIONS] [ARGUMENTS]
//
// as in "[etcd>=3.6] eventually ! healthy n1". A prefix is itself a command, whose last
// argument is another command. testscript walks through the lines, evaluates their
// conditions, and splits and expands their words (driver.go). None of its own commands
// is on offer, as those reach the machine.
//
// Each command is declared once, in a cmd_*.go file, as a value with its synopsis, its
// text for the manual, and a parse function that turns words into an action. That function
// is called twice. Vet calls it with what the lines so far declare, which is the scope,
// collects the problems of all lines, and drops the action. A run calls it again with the
// variables' true values, and performs the action. So what vet accepts and what runs
// cannot drift apart, and neither can the help.
//
// An action calls methods of [world.World] and returns an error, to which the run adds the
// line. Only a failure may be negated or retried: see package outcome. After the last line
// the run waits for the concurrent steps, and asks the world what went wrong unasked.
//
// Commands know nothing of engines, and reach hosts and files only through the world.
package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/textfile"
)

// A Script is a scenario that has passed vet. It can run any number of times.
type Script struct {
	Name    string // as given to Parse
	Seed    uint64 // of its seed line; zero if it has none
	Lines   []Line // those that hold a command
	Files   []File
	Hosts   []string // those that it declares, sorted
	Dialect Dialect
}

// A Line is one command with its conditions and prefixes.
type Line struct {
	Number     int
	Raw        string // without a pasted prompt and the blanks around it
	Conditions []Condition
	Words      []string // after the conditions, as spelled: quotes and variables are still in them
	Commands   []string // the names in Words, outermost first, such as "eventually", "!", "member add"
	Versions   []string // the etcds that it asks for, so that they can be fetched before the run

	needs   []feature
	anytime [2]int
}

// lastCommand returns the name of the command that the prefixes stand before, or "" for no line.
func (l Line) lastCommand() string {
	if len(l.Commands) == 0 {
		return ""
	}
	return l.Commands[len(l.Commands)-1]
}

// Tried returns the line with "try" before its command.
func (l Line) Tried() string {
	text := ""
	for _, c := range l.Conditions {
		text += c.String() + " "
	}
	return text + "try " + strings.Join(l.Words, " ")
}

// Applies reports whether all conditions of the line hold. It takes those about a host to do so,
// as only the run knows.
func (l Line) Applies(kind engine.Kind, etcd string) bool {
	for _, c := range l.Conditions {
		if !c.IsAboutHost() && !c.Holds(kind, etcd) {
			return false
		}
	}
	return true
}

// Parse decodes and vets a scenario. Its error is a [Problems].
func Parse(name string, data []byte) (*Script, error) { return Dialect{}.Parse(name, data) }

// Parse is [Parse] for a scenario that may use the dialect's programs and commands.
func (d Dialect) Parse(name string, data []byte) (*Script, error) {
	problems := &problemList{file: name}
	if len(data) > maxFileBytes {
		problems.addf(0, "the file is larger than the limit of %d MiB; split it, and write bulk data with fill", maxFileBytes>>20)
		return nil, problems.err()
	}
	text := textfile.Clean(data)
	if before, _, found := strings.Cut(text, "\x00"); found {
		problems.addf(1+strings.Count(before, "\n"), "the file holds a NUL byte, so it is not text; save it as UTF-8")
		return nil, problems.err()
	}
	body, files := splitArchive(text)
	s := &Script{Name: name, Dialect: d, Files: vetFiles(files, problems)}
	s.vet(body, problems)
	if err := problems.err(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Script) vet(body string, problems *problemList) {
	known := newScope(s.Files, s.Dialect)
	known.vetting = true
	asserts, number := false, 0
	uses := &fileUses{anything: s.Dialect.HasOracles}
	for raw := range strings.Lines(body) {
		number++
		line, err := readLine(number, raw)
		switch {
		case problems.full():
			return
		case err != nil:
			problems.addf(number, "%v", err)
			continue
		case len(line.Words) == 0:
			continue
		case len(s.Lines) == maxCommands:
			problems.addf(number, "the scenario has more than the limit of %d commands; split it", maxCommands)
			return
		}
		words, err := known.lookup(standIn).words(line.Words)
		if err != nil {
			problems.addf(number, "%v", err)
			if errors.Is(err, errTooMuchText) {
				return
			}
			continue
		}
		for _, c := range line.Conditions {
			if _, declared := known.hosts[c.host]; c.IsAboutHost() && !declared {
				problems.addf(number, "unknown host %s in the condition; %s", show(c.host),
					suggest(c.host, slices.Sorted(maps.Keys(known.hosts)), "name one that an earlier line declares"))
			}
		}
		p := known.parse(line, words)
		for _, message := range p.problems {
			problems.addf(number, "%s", message)
		}
		line.Commands, line.needs, line.Versions, line.anytime = p.commands, p.needs, p.versions, p.anytime
		s.Lines = append(s.Lines, line)
		asserts = asserts || p.asserts
		uses.add(known, line.Words, words, p.paths)
		uses.anything = uses.anything || p.readsAny
	}
	s.Seed, s.Hosts = known.seed, slices.Sorted(maps.Keys(known.hosts))
	if s.Dialect.Open {
		return
	}
	// A line with a problem may have been meant to use a file.
	if len(problems.list) == 0 {
		known.vetUses(uses, problems)
	}
	if !asserts && len(problems.list) == 0 {
		problems.addf(0, "the scenario has no assertion, so it checks nothing; add one, such as %q", "eventually healthy HOSTS")
	}
}

// readLine returns a line without words if it is blank or a comment.
func readLine(number int, raw string) (Line, error) {
	line := Line{Number: number, Raw: strings.TrimFunc(raw, isBlank)}
	for _, prompt := range []string{"$", ">", "%"} {
		if rest, ok := strings.CutPrefix(line.Raw, prompt); ok && strings.IndexFunc(rest+" ", isBlank) == 0 {
			line.Raw = strings.TrimFunc(rest, isBlank)
		}
	}
	rest := line.Raw
	for strings.HasPrefix(rest, "[") {
		text, after, ok := strings.Cut(rest[1:], "]")
		if !ok {
			return line, errors.New("the condition lacks its closing ]")
		}
		c, err := parseCondition(text)
		if err != nil {
			return line, err
		}
		line.Conditions, rest = append(line.Conditions, c), strings.TrimFunc(after, isBlank)
	}
	var err error
	if line.Words, err = splitWords(rest); err != nil {
		return line, err
	}
	if i := slices.IndexFunc(line.Words, hasOpenBrace); i >= 0 {
		return line, fmt.Errorf("a ${ in %s is never closed; add the }, or put the word in single quotes", show(line.Words[i]))
	}
	if len(line.Words) == 0 && len(line.Conditions) > 0 {
		return line, errors.New("a condition covers only its own line; put the command after it")
	}
	return line, nil
}

// Unsupported says why the scenario must be skipped on an engine with an etcd
// release, or returns "" if it can run there.
func (s *Script) Unsupported(kind engine.Kind, etcd string) string {
	for _, line := range s.Lines {
		for _, f := range line.needs {
			if !kind.Can(f.capability) && line.Applies(kind, etcd) {
				return fmt.Sprintf("line %d needs %s, which only --engine %s has", line.Number, f.name, f.capability.Engine())
			}
		}
	}
	return ""
}
