package fuzz

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/textfile"
)

// render writes a finding of a scenario.
func render(s *runner.Scenario, made schedule.Schedule, etcd string, why cause) []byte {
	return []byte(header("fuzzing "+filepath.Base(s.Path), etcd, why) + plainText(s, made))
}

// plainText writes a scenario with what a run made of "anytime" and "chaos" in their
// places. The rest stays as it is, but for the opening comment, which was about
// the search.
func plainText(s *runner.Scenario, made schedule.Schedule) string {
	var text strings.Builder
	fmt.Fprintf(&text, "seed %d\n", made.Seed)
	lines, number := s.Script.Lines, 0
	for raw := range strings.Lines(textfile.Clean(s.Source)) {
		switch number++; {
		case number < s.Script.Lines[0].Number:
		case len(lines) == 0 || lines[0].Number != number:
			text.WriteString(raw)
		default:
			for _, line := range concrete(lines[0], made) {
				text.WriteString(line + "\n")
			}
			lines = lines[1:]
		}
	}
	return text.String()
}

func concrete(line script.Line, made schedule.Schedule) []string {
	var conditions, lasting string // chaos may change what a condition about a host comes to
	for _, c := range line.Conditions {
		conditions += c.String() + " "
		if !c.IsAboutHost() {
			lasting += c.String() + " "
		}
	}
	switch {
	case line.Commands[0] == "seed":
		return nil
	case line.Commands[0] == "chaos":
		// One that was not reached has no part in the failure.
		lines := []string{conditions + "oracles"}
		if at := slices.IndexFunc(made.Plans, func(p schedule.Plan) bool { return p.Line == line.Number }); at >= 0 {
			lines = nil
			for _, did := range made.Plans[at].Lines {
				lines = append(lines, lasting+did)
			}
		}
		return lines
	case !slices.Contains(line.Commands, "anytime"):
		return []string{line.Raw}
	}
	var delay time.Duration
	if at := slices.IndexFunc(made.Moments, func(m schedule.Moment) bool { return m.Line == line.Number }); at >= 0 {
		delay = made.Moments[at].Delay
	}
	return []string{conditions + strings.Join(line.WithAfter(delay), " ")}
}

// oneLine makes text fit a comment.
func oneLine(text string) string {
	const width = 200
	if len(text) > width {
		text = text[:width/2] + " ... " + text[len(text)-width/2:]
	}
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
