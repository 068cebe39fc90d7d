package script

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
)

func controlCommands() []command {
	return []command{{
		name: "env", args: "NAME=VALUE...", keepsOutput: true, place: alone,
		summary: "Sets variables of the script.",
		detail:  "No process sees them; etcd's environment is set by `setenv`.",
		parse: func(p *parser) action {
			for _, v := range p.all("NAME=VALUE") {
				name, value := v.assignment()
				p.setVariable(name, value)
			}
			return nothing
		},
	}, {
		name: "pick", args: "VAR HOST", keepsOutput: true, place: mainLine,
		summary: "Keeps in a variable the host that @leader or @follower is now.",
		detail:  "Like those names anywhere, it waits up to 10 seconds for an election.",
		parse: func(p *parser) action {
			name := p.next("VAR").string()
			p.setVariable(name, pickedHost)
			return onHost(p.next("HOST").host(), func(s *step, host string) error {
				s.scope.vars[name] = host
				return nil
			})
		},
	}, {
		name: "seed", args: "N", keepsOutput: true, place: alone,
		summary: "Sets the seed of runs that have no --seed.",
		detail:  "It comes before the first command.",
		parse:   parseSeed,
	}, dateCommand(), {
		name: "skip", args: "[MESSAGE...]", keepsOutput: true, place: alone,
		summary: "Ends the run as skipped.",
		detail:  "It is meant to follow a condition.",
		parse: func(p *parser) action {
			why := cmp.Or(strings.Join(p.verbatim(), " "), "the scenario skips itself")
			return func(*step) error { return skipError(why) }
		},
	}, {
		name: "known-bug", args: "URL PATTERN", keepsOutput: true, place: alone,
		summary: "Expects the rest of the scenario to fail with a matching message.",
		detail: "The run is then reported as a pass, with the link. If the rest passes, or fails in another way, the run fails. " +
			"Every panic and every breach of an oracle must match, and must come after this line. " +
			"So must a failed step or line, unless the bug had shown before it. " +
			"A match in words that any failure would have, such as `still failing`, does not count.",
		parse: parseKnownBug,
	}, guessCommand()}
}

// nothing is the action of a command whose work is done once it is parsed.
func nothing(*step) error { return nil }

func (p *parser) setVariable(name, value string) {
	odd := func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	if !p.failed() && (name == "" || strings.ContainsFunc(name, odd)) {
		p.problemf("%s cannot name a variable; use letters, digits and _", show(name))
	}
	p.vars[name] = value
}

func parseSeed(p *parser) action {
	v := p.next("N")
	seed, err := strconv.ParseUint(v.text, 10, 64)
	if err != nil || seed == 0 {
		v.wrong("a whole number from 1")
	}
	if p.lines > p.dates || len(p.line.Conditions) > 0 {
		p.problemf("the seed is chosen before the run starts; put it before the first command, once, without a condition")
	}
	p.seed = seed
	return nothing
}
