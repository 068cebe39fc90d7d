package chaos

import (
	"fmt"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/step"
	"github.com/etcdsim/etcdsim/reports"
)

// perform applies a step, and records its line. A failure that it may accept is
// recorded with "try"; any other ends the chaos.
func (o *operator) perform(s step.Step, mayFail bool) bool {
	o.awaitStartLimits(s)
	if o.err != nil {
		return false
	}
	if o.offset > 0 {
		s = step.After{Delay: o.offset, Step: s}
	}
	o.Target.Announce(s.String())
	err := s.Apply(o.Target)
	if err != nil && mayFail && !outcome.Fatal(err) {
		s = step.Try{Step: s}
	} else if err != nil {
		o.err = fmt.Errorf("%w\nchaos was at `%s`", err, s)
	}
	o.record.Did(s.String())
	return err == nil
}

// do performs a step whose failure fails the scenario.
func (o *operator) do(s step.Step) bool { return o.perform(s, false) }

// try performs a step that etcd is free to refuse.
func (o *operator) try(s step.Step) bool { return o.perform(s, true) }

// doFor does nothing if there is no host.
func (o *operator) doFor(verb step.Verb, hosts []string) {
	if len(hosts) > 0 {
		o.do(verb.On(hosts...))
	}
}

func (o *operator) sleep(d time.Duration) {
	if o.background {
		o.offset += d
	} else if d > 0 {
		o.do(step.Sleep(d))
	}
}

func (o *operator) elapsed() time.Duration {
	if o.background {
		return o.offset
	}
	return time.Since(o.began)
}

// later schedules a step for d from now.
func (o *operator) later(d time.Duration, s step.Step) {
	o.expect(d)
	// One "after" reads better than two.
	offset := o.offset
	o.offset = 0
	o.do(step.After{Delay: offset + d, Step: s})
	o.offset = offset
}

// expect notes that a concurrent step may begin as late as d from now.
func (o *operator) expect(d time.Duration) {
	if at := time.Now().Add(d); at.After(o.horizon) {
		o.horizon = at
	}
}

// unknownAct ends the chaos: a plan may hold nothing that chaos cannot do.
func (o *operator) unknownAct(act schedule.Act) {
	o.err = outcome.Harnessf("chaos does not know the act %q", act)
}

// leaveOut says, once, that chaos cannot do something that its plan holds.
func (o *operator) leaveOut(what, why string) {
	if !slices.Contains(o.leftOut, what) {
		o.leftOut = append(o.leftOut, what)
		o.say("chaos leaves out " + what + ": " + why)
	}
}

func (o *operator) say(text string) {
	o.Hosts.Emit(reports.Event{Kind: reports.KindOutput, Line: o.plan.Line, Text: text + "\n"})
}
