package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/textfile"
)

// A Draft is the text of a scenario, to which lines are added between its script and its files.
type Draft struct {
	Lines []string // of the script, with comments and blank lines

	files    string
	seedLine int // counted from 1; zero if there is none
}

// NewDraft takes a source apart, of which s is the parsed form.
func NewDraft(source []byte, s *Script) Draft {
	var d Draft
	text := textfile.Clean(source)
	for line := range strings.Lines(text) {
		if _, isMarker := markerName(line); isMarker {
			d.files = "\n" + text
			break
		}
		d.Lines, text = append(d.Lines, strings.TrimSuffix(line, "\n")), text[len(line):]
	}
	for len(d.Lines) > 0 && strings.TrimSpace(d.Lines[len(d.Lines)-1]) == "" {
		d.Lines = d.Lines[:len(d.Lines)-1]
	}
	if at := slices.IndexFunc(s.Lines, func(l Line) bool { return l.lastCommand() == "seed" }); at >= 0 {
		d.seedLine = s.Lines[at].Number
	}
	return d
}

// SetSeed gives the scenario a seed line, in place of the one that it has.
func (d *Draft) SetSeed(seed uint64) {
	line := fmt.Sprint("seed ", seed)
	switch {
	case d.seedLine > 0:
		d.Lines = slices.Clone(d.Lines)
		d.Lines[d.seedLine-1] = line
	case seed != 1:
		at := slices.IndexFunc(append(slices.Clip(d.Lines), ""), func(l string) bool { return !strings.HasPrefix(l, "#") })
		d.Lines, d.seedLine = slices.Insert(slices.Clone(d.Lines), at, line), at+1
	}
}

// Bytes returns the scenario with more lines at the end of its script.
func (d Draft) Bytes(more ...string) []byte {
	var text strings.Builder
	for _, line := range slices.Concat(d.Lines, more) {
		text.WriteString(line + "\n")
	}
	return []byte(text.String() + d.files)
}
