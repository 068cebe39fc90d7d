package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// knownBug is the failure that the rest of a script must end in.
type knownBug struct {
	line    Line
	url     string
	pattern *regexp.Regexp
	earlier []string // the panics and breaches that came before the line
}

func parseKnownBug(p *parser) action {
	link := p.next("URL")
	if !strings.HasPrefix(link.text, "https://") && !strings.HasPrefix(link.text, "http://") {
		link.wrong("a link to the bug's report, starting with https://")
	}
	bug := &knownBug{line: p.line, url: link.text, pattern: p.next("PATTERN").textPattern()}
	if p.knownBug != 0 {
		p.problemf("line %d already expects a bug, and a run fails only once; give each bug its own scenario", p.knownBug)
	}
	if !p.vetting || len(p.line.Conditions) == 0 {
		p.knownBug = p.line.Number
	}
	return func(s *step) error {
		if err := s.stepFailure(); err != nil {
			return err
		}
		for _, err := range s.world.Unasked() {
			bug.earlier = append(bug.earlier, err.Error())
		}
		s.knownBug = bug
		return nil
	}
}

// names reports whether the pattern matches err for another reason than the words around it.
func (bug *knownBug) names(err error) bool {
	bare, frames := err.Error(), outcome.Frames(err)
	for _, frame := range frames {
		bare = strings.Replace(bare, frame, "", 1)
	}
	return bug.pattern.MatchString(bare) ||
		bug.pattern.MatchString(err.Error()) && !bug.pattern.MatchString(strings.Join(frames, ""))
}

func (bug *knownBug) differsFrom(err error) error {
	return fmt.Errorf("%w\nthis is not the known bug of line %d, whose message matches `%s`",
		err, bug.line.Number, patternText(bug.pattern))
}

// besidesBug returns what went wrong apart from the known bug and its line, or nil. ended is
// the error that ended the script, if one did.
//
// Every panic and breach must be the bug. A failed step or line must be it too, unless the
// bug had shown by then, since all that follows it may be its consequence.
func (r *run) besidesBug(ended error, line Line) (Line, error) {
	bug, unasked := r.knownBug, r.world.Unasked()
	for _, err := range unasked {
		switch {
		case slices.Contains(bug.earlier, err.Error()):
			return bug.line, fmt.Errorf("%w\nthis came before the known-bug of line %d, which covers only what follows it",
				err, bug.line.Number)
		case !bug.names(err):
			return Line{}, bug.differsFrom(err)
		}
	}
	var failed []*scheduled
	r.locked(func() { failed = r.failed })
	for _, entry := range failed {
		switch {
		case !isFailure(entry.err):
			return entry.line, entry.err
		case !bug.names(entry.err) && !entry.afterPanic:
			return entry.line, bug.differsFrom(entry.err)
		}
	}
	if shown := len(unasked)+len(failed) > 0; !shown && ended != nil && !bug.names(ended) {
		return line, bug.differsFrom(ended)
	}
	return Line{}, nil
}
