package fuzz

import (
	"fmt"
	"slices"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
)

// HuntName stands where a campaign with setups would name its scenario.
const HuntName = "hunt"

// Setups makes the scenarios of a campaign that was given none.
type Setups interface {
	// Draw returns the setup of a seed.
	Draw(seed uint64) Setup
	// Decode reads a setup that encoding/json has written.
	Decode(data []byte) (Setup, error)
}

// A Setup is a scenario as a value. No method changes it.
type Setup interface {
	// Text returns the scenario. It has at most one "chaos", and no "anytime".
	Text() string
	// Mutate returns a setup near this one.
	Mutate(seed uint64) Setup
	// Simpler returns setups that each lack something, the greatest gain first.
	Simpler() []Setup
	// Ingredients names what it has, beside faults, that a bug may need. The names are in saved findings.
	Ingredients() []string
}

// An input decides a run.
type input struct {
	setup    Setup // nil if the scenario is the user's
	scenario *runner.Scenario
	given    schedule.Schedule
}

func inputOf(setup Setup, given schedule.Schedule) (input, error) {
	scenario, err := runner.Parse(HuntName, []byte(setup.Text()))
	if err != nil {
		return input{}, fmt.Errorf("the hunt has made a bad scenario: %w\n%s", err, setup.Text())
	}
	return input{setup, scenario, given}, nil
}

// under returns the input with another setup. It keeps its plan if that asks for the same chaos.
func (in input) under(setup Setup) (input, error) {
	other, err := inputOf(setup, in.given.Clone())
	if err != nil {
		return other, err
	}
	line := chaosLine(other.scenario)
	if line.Raw != chaosLine(in.scenario).Raw {
		other.given.Plans = nil
	}
	other.aimPlans()
	return other, nil
}

// aimPlans gives the plan of a setup to the line that its chaos is on.
func (in input) aimPlans() {
	for i := range in.given.Plans {
		in.given.Plans[i].Line = chaosLine(in.scenario).Number
	}
}

// chaosLine returns the zero line if there is none.
func chaosLine(s *runner.Scenario) script.Line {
	at := slices.IndexFunc(s.Script.Lines, func(l script.Line) bool { return l.Commands[0] == "chaos" })
	if at < 0 {
		return script.Line{}
	}
	return s.Script.Lines[at]
}
