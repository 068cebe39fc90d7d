package step

import (
	"fmt"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// DefaultPatience is how long "eventually" keeps trying.
const DefaultPatience = time.Minute

// Sleep is "sleep".
type Sleep time.Duration

func (s Sleep) String() string { return "sleep " + duration(time.Duration(s)) }

// Apply lets the time pass.
func (s Sleep) Apply(t Target) error { return t.Sleep(time.Duration(s)) }

// Try is the prefix "try".
type Try struct{ Step Step }

func (s Try) String() string { return "try " + s.Step.String() }

// Apply ignores a mere failure.
func (s Try) Apply(t Target) error {
	if err := s.Step.Apply(t); outcome.Fatal(err) {
		return err
	}
	return nil
}

// Eventually is the prefix "eventually".
type Eventually struct{ Step Step }

func (s Eventually) String() string { return "eventually " + s.Step.String() }

// Apply retries the step until it passes.
func (s Eventually) Apply(t Target) error {
	return t.Eventually(DefaultPatience, func() error { return s.Step.Apply(t) })
}

// After is the prefix "after".
type After struct {
	Delay time.Duration
	Step  Step
}

func (s After) String() string { return line("after", duration(s.Delay), s.Step.String()) }

// Apply schedules the step, and returns at once.
func (s After) Apply(t Target) error { return t.After(s.Delay, label(s.Step), announced(t, s.Step)) }

// When is the prefix "when -within".
type When struct {
	Host   string
	Cue    supervise.Cue
	Within time.Duration
	Step   Step
}

func (s When) String() string {
	within := "-within=" + duration(s.Within)
	switch cue := s.Cue.(type) {
	case supervise.Sync:
		return line("when", "-sync", within, s.Host, s.Step.String())
	case supervise.At:
		return line("when", at(cue), within, s.Host, s.Step.String())
	case supervise.Line:
		return line("when", within, s.Host, "'"+strings.ReplaceAll(cue.Pattern.String(), "'", "''")+"'", s.Step.String())
	}
	panic(fmt.Sprintf("a cue of type %T has no text", s.Cue))
}

// Apply schedules the step, and returns at once.
func (s When) Apply(t Target) error {
	return t.When(s.Host, s.Cue, s.Within, label(s.Step), announced(t, s.Step))
}

func label(s Step) string { return "`" + s.String() + "`" }

func announced(t Target, s Step) func() error {
	return func() error {
		t.Announce(s.String())
		return s.Apply(t)
	}
}
