package format

import (
	"fmt"
	"strings"

	"github.com/etcdsim/etcdsim/reports"
)

const shownGuesses = 8

// guesses writes what the scenario only assumed, and may thus be wrong in place of the deployment.
func (p *page) guesses(guesses []reports.Guess) {
	if len(guesses) > 0 {
		p.block("", yellow, "\n  The fault may lie in these guesses, and not in the real deployment:")
	}
	for _, g := range guesses[:min(len(guesses), shownGuesses)] {
		where := g.Hosts
		if g.Line > 0 {
			where = append([]string{fmt.Sprint("line ", g.Line)}, where...)
		}
		p.block("    ", plain, "- "+strings.TrimPrefix(strings.Join(where, ", ")+": ", ": ")+g.Text)
	}
	if more := len(guesses) - shownGuesses; more > 0 {
		p.block("    ", dim, fmt.Sprintf("and %d more, which --json lists", more))
	}
}
