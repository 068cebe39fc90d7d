package survive

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/diagnose"
)

// judge fills in the trial's row from its run.
func (t trial) judge(result *reports.Result) reports.SurvivalRow {
	row := t.row
	lines := t.scenario.Script.Lines
	last := lines[len(lines)-1].Number
	var writes *reports.Writes
	for _, e := range result.Events {
		switch {
		case e.Kind == reports.KindStep && e.Text == "writes start":
			writes = nil // those were the user's own
		case e.Kind == reports.KindStep && e.Line == last:
			row.Recovered = true
		case e.Kind == reports.KindWrites:
			writes = e.Writes
		}
	}
	if writes == nil || writes.Acknowledged == 0 || result.Status != reports.Pass && result.Status != reports.Fail || t.endedEarly(result) {
		row.Recovered, row.Error = false, cmp.Or(result.Message, "the run measured nothing")
		return row
	}
	row.WriteOutageSeconds, row.WritesResumed = math.Round(writes.Outage.Seconds()*10)/10, !writes.Stopped
	row.Writes, row.LostWrites = writes.Acknowledged, writes.Lost
	causes := result.Diagnosis
	switch {
	case row.LostWrites > 0 && row.Recovered:
		causes, row.Cause = nil, "The cluster came back without writes that it had acknowledged."
	case !row.Recovered && row.Failure == reports.Crash && t.staysDown(result.Events):
		causes = []reports.Diagnosis{{
			ID: "no-restart", Cause: "Nothing starts it again.", Evidence: []string{result.Message},
			Cure: `Give it a restart policy: Restart=always in its unit, "restart: always" in Compose, or "service -restart=always" in the scenario.`,
		}}
	case result.Status == reports.Fail:
		row.Cause, _, _ = strings.Cut(result.Message, "\n")
	case row.WriteOutageSeconds > 0:
		causes, row.Cause = t.outageCause(result.Events, writes)
	}
	if len(causes) > 0 {
		row.Cause, row.Diagnosis = causes[0].Cause, &causes[0]
	}
	return row
}

// endedEarly reports whether a line failed that was to cause the failure, so that the row tried nothing.
func (t trial) endedEarly(result *reports.Result) bool {
	return result.Status == reports.Fail && slices.Contains(t.lines, result.Command)
}

// staysDown reports whether the kill is the last that happened to a process of the row's host.
func (t trial) staysDown(events []reports.Event) bool {
	for _, e := range slices.Backward(events) {
		if e.Host == t.row.Hosts[0] && (e.Kind == reports.KindStart || e.Kind == reports.KindExit) {
			return e.Kind == reports.KindExit && e.Exit.Asked
		}
	}
	return false
}

// election is about the most that one takes with etcd's usual timeouts, with a split vote.
const election = 5 * time.Second

// outageCause explains an outage that ended by itself.
func (t trial) outageCause(events []reports.Event, writes *reports.Writes) ([]reports.Diagnosis, string) {
	if writes.Outage <= election {
		for _, e := range events {
			if e.Kind == reports.KindLog && e.At >= writes.OutageAt && e.At <= writes.OutageAt+writes.Outage && strings.Contains(e.Text, " became leader at term ") {
				return nil, "Writes waited until " + e.Host + " was elected."
			}
		}
	}
	if t.stops != "" {
		return nil, t.stops
	}
	midst := writes.OutageAt + writes.Outage/2
	before := slices.DeleteFunc(slices.Clone(events), func(e reports.Event) bool { return e.At > midst })
	return diagnose.Run(append(before, reports.Event{At: midst, Kind: reports.KindOutput, Text: writes.Refusal})), "No member took a write: " + cmp.Or(writes.Refusal, "none answered") + "."
}
