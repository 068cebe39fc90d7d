package fuzz

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/reports"
)

// actCluster comes before each chaos. Its members take a snapshot every few
// writes, which gives a write a line in the log.
const actCluster = `cluster -srv n1 n2 n3
flags n1,n2,n3 --snapshot-count=10
start n1 n2 n3
eventually healthy n1 n2 n3
elect n1
forward n1:4000 n2:2379
`

// A timing is a way to place a fault among the other steps.
type timing struct {
	name       string
	overlaps   bool
	cue        schedule.Cue
	delay      time.Duration
	background bool
}

func timings() []timing {
	return []timing{
		{name: "plain"},
		{name: "overlapping", overlaps: true},
		{name: "on a sync", cue: schedule.Cue{Kind: schedule.OnSync}},
		{name: "after a log line", cue: schedule.Cue{Kind: schedule.OnLine, Pattern: "triggering snapshot"}, delay: 5 * time.Millisecond},
		{name: "background", background: true},
	}
}

// Findings rest on this: each act does something to etcd, and the lines that
// stand for it make the same run.
func TestEveryActFiresAndItsTextDoesTheSame(t *testing.T) {
	t.Parallel()
	r, cases := newRunner(t), actCases()
	for act := range cases {
		if !slices.Contains(schedule.Acts(), act) {
			t.Errorf("no plan can hold the act %q", act)
		}
	}
	for _, act := range schedule.Acts() {
		if len(cases[act]) == 0 {
			t.Errorf("the act %q has no case; add one to actCases", act)
		}
		for i, c := range cases[act] {
			ways := timings()
			if i > 0 || !act.IsFault() {
				ways = ways[:1]
			}
			for _, way := range ways {
				t.Run(strings.TrimSpace(fmt.Sprint(act, "/", way.name, " ", c.name)), func(t *testing.T) {
					t.Parallel()
					checkAct(t, r, act, c, way)
				})
			}
		}
	}
}

// An effect that a run shows anyway would prove nothing about its act.
func TestNoEffectShowsWithoutItsAct(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	without := map[string][]string{} // by the steps that a case needs
	for act, cases := range actCases() {
		for _, c := range cases {
			needs := fmt.Sprint(c.needs, c.then)
			if without[needs] == nil {
				without[needs] = runPlan(t, r, schedule.Plan{Intents: slices.Concat(c.needs, c.then)}, false).during
			}
			if firstMissing(c.effects, without[needs]) == "" {
				t.Errorf("%s %s: a run without it shows %q too", act, c.name, c.effects)
			}
		}
	}
}

func checkAct(t *testing.T, r *runner.Runner, act schedule.Act, c actCase, way timing) {
	steps := append(slices.Clone(c.needs), schedule.Intent{
		Pause: 100 * time.Millisecond, Act: act, Who: choosingN2(), Leader: c.leader, Variant: c.variant,
		Amount: 30 * time.Millisecond, Lasts: 500 * time.Millisecond,
		Overlaps: way.overlaps, Cue: way.cue, Delay: way.delay, Aim: c.aim,
	})
	steps = append(steps, c.then...)
	if way.overlaps || way.cue.IsSet() {
		// Writes give the cue, and meet the fault.
		steps = append(steps, schedule.Intent{Act: schedule.Write, Who: choosingN2(), Variant: 1})
	}
	run := runPlan(t, r, schedule.Plan{Intents: steps}, way.background)
	plan := run.made.Plans[0]
	text := strings.Join(plan.Lines, "\n")

	// Chaos leaves out an election that it cannot wait for.
	fires := act != schedule.Elect || !way.cue.IsSet() && !way.background
	if got := plan.Fired[act]; fires && got != 1 || !fires && got != 0 {
		t.Errorf("it fired %d times:\n%s", got, text)
	}
	if missing := firstMissing(c.effects, run.during); fires && missing != "" {
		t.Errorf("the events lack %q, of %q:\n%s", missing, c.effects, text)
	}
	if waits := strings.Contains(text, "\nwhen "); fires && waits != (way.cue.IsSet()) {
		t.Errorf("the cue is %v, and the lines are:\n%s", way.cue, text)
	}

	plain := parse(t, string(render(run.scenario, run.made, r.Version(), cause{})))
	if slices.ContainsFunc(plain.Script.Lines, isChaos) {
		t.Fatalf("the text still has a chaos:\n%s", plain.Source)
	}
	again := r.Run(t.Context(), runner.Job{Scenario: plain})
	if again.Status != reports.Pass || again.Trace != run.result.Trace {
		t.Fatalf("the run has trace %s, and its text is a %s (%s) with trace %s:\n%s",
			run.result.Trace, again.Status, again.Message, again.Trace, plain.Source)
	}
	// A fault that nothing runs into, such as one of DNS, leaves no mark on the trace.
	if !slices.Equal(timeline(run.result.Events), timeline(again.Events)) {
		t.Errorf("its text has the same trace, but other events:\n%s", plain.Source)
	}
}

// choosingN2 returns a Who that picks the second of three members.
func choosingN2() uint32 {
	who := uint32(0)
	for schedule.Rank(who, 1) < max(schedule.Rank(who, 0), schedule.Rank(who, 2)) {
		who++
	}
	return who
}

func isChaos(line script.Line) bool { return slices.Contains(line.Commands, "chaos") }

// A planRun is a run that passed, with one chaos.
type planRun struct {
	scenario *runner.Scenario
	result   *reports.Result
	made     schedule.Schedule
	during   []string // the [happenings] from the chaos on
}

func runPlan(t *testing.T, r *runner.Runner, plan schedule.Plan, background bool) planRun {
	t.Helper()
	chaos := "chaos\n"
	if background {
		chaos = "chaos -background\nsettle\n"
	}
	if slices.ContainsFunc(plan.Intents, func(s schedule.Intent) bool { return s.Act.ChangesVersion() }) {
		chaos, plan.Kinds = "chaos -faults=versions -versions=v3.6.18\n", []faults.Kind{faults.KindVersions}
	}
	s := parse(t, actCluster+chaos+"eventually converged\n")
	plan.Line, plan.For = s.Script.Lines[slices.IndexFunc(s.Script.Lines, isChaos)].Number, 5*time.Minute
	if slices.ContainsFunc(plan.Intents, func(s schedule.Intent) bool { return s.Act.AtPoint() }) {
		plan.For = 3 * time.Second // such a plan takes all its time
	}
	run := planRun{scenario: s, made: schedule.Schedule{Seed: 1, Plans: []schedule.Plan{plan}}}
	run.result = r.Run(t.Context(), runner.Job{Scenario: s, Seed: 1, Choices: &run.made})
	if run.result.Status != reports.Pass || run.result.Trace == "" {
		t.Fatalf("got %s on line %d, with trace %q: %s", run.result.Status, run.result.Line, run.result.Trace, run.result.Message)
	}
	events := run.result.Events
	began := slices.IndexFunc(events, func(e reports.Event) bool { return e.Kind == reports.KindStep && e.Line == plan.Line })
	run.during = happenings(events[began:])
	return run
}

// happenings describes what became of the hosts, each event as a line such as "exit n2 etcd killed".
func happenings(events []reports.Event) []string {
	var lines []string
	for _, e := range events {
		if !isNarration(e) {
			lines = append(lines, describe(e))
		}
	}
	return lines
}

// timeline is like happenings, with the time of each.
func timeline(events []reports.Event) []string {
	var lines []string
	for _, e := range events {
		if !isNarration(e) {
			lines = append(lines, e.At.String()+" "+describe(e))
		}
	}
	return lines
}

// isNarration reports whether an event only says what the script is doing.
func isNarration(e reports.Event) bool {
	return e.Kind == reports.KindStep || e.Kind == reports.KindOutput
}

func describe(e reports.Event) string {
	words := []string{string(e.Kind), e.Host, e.Program, e.Text}
	switch {
	case e.Start != nil:
		words = append(words, e.Start.Args...)
	case e.Exit != nil:
		words = append(words, e.Exit.Signal)
	case e.Fault != nil:
		words = append(words, e.Fault.Command)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// firstMissing returns "" if the patterns match lines in their order.
func firstMissing(patterns, lines []string) string {
	for _, pattern := range patterns {
		at := slices.IndexFunc(lines, regexp.MustCompile(pattern).MatchString)
		if at < 0 {
			return pattern
		}
		lines = lines[at+1:]
	}
	return ""
}
