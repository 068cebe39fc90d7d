package supervise

import (
	"fmt"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// A Fact is a line that a program has recorded for an oracle.
type Fact struct {
	At            time.Duration // since the world began, whatever the host's clock says
	Host, Program string
	Text          string
}

// Facts returns all so far, oldest first.
func (sv *Supervisor) Facts() []Fact {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	return slices.Clone(sv.facts)
}

func (h *Host) note(program string, note engine.Note) {
	sv := h.sv
	if note.File == engine.FailFile {
		failure := outcome.InUsersWords(program, fmt.Errorf("%s on %s fails the run: %s", program, h.Name, note.Text))
		sv.Abort(failure)
		return
	}
	if note.File == engine.LacksFile {
		sv.Abort(outcome.Badf("on %s: %s", h.Name, note.Text))
		return
	}
	sv.mu.Lock()
	defer sv.mu.Unlock()
	if h.withinLogLimit(program, len(note.Text)) {
		sv.facts = append(sv.facts, Fact{sv.Elapsed(), h.Name, program, note.Text})
		sv.Emit(reports.Event{Kind: reports.KindFact, Host: h.Name, Program: program, Text: note.Text})
	}
}
