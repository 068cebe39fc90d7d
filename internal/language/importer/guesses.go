package importer

import (
	"fmt"
	"slices"
	"strings"
)

// notes are what a scenario says about its own making, each once. A guess, and a setting
// that is left out, become a guess line, which the report of a failure can point to.
// The rest become comments.
type notes []string

const (
	guessMark   = "Guess: "
	leftOutMark = "Left out: "
)

func (n *notes) addf(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}

// guess notes what the files do not say, and the scenario assumes.
func (n *notes) guess(format string, args ...any) { n.addf(guessMark+format+".", args...) }

// leftOut notes what the files say, and the scenario lacks.
func (n *notes) leftOut(format string, args ...any) { n.addf(leftOutMark+format+".", args...) }

// passOver notes an input that cannot change the verdict.
func (n *notes) passOver(format string, args ...any) { n.addf("Not used: "+format+".", args...) }

// notes writes the notes about some hosts, which must be declared, or about all if hosts is "".
func (p *page) notes(hosts string, n notes) {
	for _, note := range n {
		if strings.HasPrefix(note, guessMark) || strings.HasPrefix(note, leftOutMark) {
			p.guess(hosts, strings.TrimSuffix(strings.TrimPrefix(note, guessMark), "."))
		} else {
			p.comment(note)
		}
	}
}

// guess writes a guess about some hosts, which must be declared, or about all if hosts is "".
func (p *page) guess(hosts, text string) {
	if strings.HasPrefix(text, "-") { // it would pass for an option
		text = "the flag " + text
	}
	if hosts == "" {
		p.command("guess", text)
	} else {
		p.command("guess", "-host="+hosts, text)
	}
}
