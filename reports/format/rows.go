package format

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/display"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// A row is a line of the merged log. Its keys are short because there are many.
type row struct {
	At     time.Duration `json:"t"`
	Line   int           `json:"n,omitempty"` // of the script: the step that it is, came from, or followed
	Host   string        `json:"h,omitempty"` // empty for the script and for faults
	Level  string        `json:"l"`           // a log level, stepLevel or eventLevel
	Text   string        `json:"m"`
	Fields string        `json:"f,omitempty"`
	Pin    pin           `json:"p,omitempty"`
}

const (
	stepLevel  = "step"
	eventLevel = "event"
)

// A pin is how a row shows on its host's lane.
type pin string

const (
	dnsPin   pin = "dns"
	pointPin pin = "point"
)

func rowsOf(events []reports.Event, past *history.History) (rows []row) {
	dns, reasons := newDNSRows(), exitReasons(past)
	var step int
	var now time.Duration
	for i := range events {
		e := &events[i]
		now = max(now, e.At) // the processes of the real engine may overtake each other
		if e.Kind == reports.KindStep {
			step = e.Line
		}
		r := rowOf(e)
		if about, ok := dns.rowOf(e); ok {
			r = about
		} else if reason := reasons[e.Exit]; reason != "" {
			r.Level, r.Text = etcdlog.Error.String(), r.Text+": "+reason
		}
		r.At, r.Line, r.Host, r.Fields = now, step, display.Safe(e.Host), display.Safe(r.Fields)
		if e.Line > 0 {
			r.Line = e.Line
		}
		for text := range strings.Lines(r.Text) {
			r.Text = display.Safe(strings.TrimSuffix(text, "\n"))
			rows = append(rows, r)
			r.Fields, r.Pin = "", ""
			if r.Level == stepLevel {
				r.Level = etcdlog.Plain.String()
			}
		}
	}
	return rows
}

// exitReasons finds why each process failed that did not say so at the level of an error.
func exitReasons(past *history.History) map[*reports.Exit]string {
	reasons := map[*reports.Exit]string{}
	for _, h := range past.Hosts {
		for _, run := range h.Runs {
			if run.Exit != nil && run.Exit.Code > 0 && !run.Exit.Asked {
				reasons[run.Exit] = exitReason(run)
			}
		}
	}
	return reasons
}

func exitReason(run *history.Run) string {
	var plainLines []string
	var warning string
	for _, e := range run.Lines {
		switch {
		case run.To-e.At > time.Second || e.Routine():
		case e.Level > etcdlog.Warn:
			return ""
		case e.Level == etcdlog.Warn:
			warning = e.Brief()
		case e.Level == etcdlog.Plain && strings.TrimSpace(e.Msg) != "":
			plainLines = append(plainLines, e.Msg)
		}
	}
	// etcd prints its usage after the reason, and other programs end with it.
	if run.Program != history.Etcd {
		slices.Reverse(plainLines)
	}
	if len(plainLines) > 0 && (warning == "" || run.Program != history.Etcd) {
		return plainLines[0]
	}
	return warning
}

// rowOf returns the row for an event, without text if it gets none.
func rowOf(e *reports.Event) row {
	switch {
	case e.Kind == reports.KindLog:
		return logRow(e)
	case e.Kind == reports.KindStep:
		return row{Level: stepLevel, Text: fmt.Sprintf("%d: %s", e.Line, e.Text)}
	case e.Kind == reports.KindOutput:
		return row{Level: etcdlog.Plain.String(), Text: e.Text}
	case e.Kind == reports.KindPoint:
		return row{Level: eventLevel, Text: milestone(e), Pin: pointPin}
	case e.Kind == reports.KindFact:
		return row{Level: etcdlog.Info.String(), Text: e.Program + " records the fact: " + e.Text}
	case e.Kind == reports.KindStart && e.Start != nil && e.Start.Version != "":
		return row{Level: eventLevel, Text: milestone(e), Fields: "version=" + e.Start.Version}
	case e.Kind == reports.KindFault && e.Fault != nil:
		return row{Level: eventLevel, Text: "fault: " + e.Fault.Command}
	case e.Kind == reports.KindHeal && e.Fault != nil:
		return row{Level: eventLevel, Text: "healed: " + e.Fault.Command}
	}
	return row{Level: eventLevel, Text: milestone(e)}
}

func logRow(e *reports.Event) row {
	line := etcdlog.Parse(e.Text)
	r := row{Level: line.Level.String(), Text: line.Msg}
	if line.Time == "" {
		r.Text = e.Text
	}
	if e.Program != "" && e.Program != history.Etcd {
		r.Text = e.Program + ": " + r.Text
	}
	// The error goes first, so that it shows in a row that is cut short.
	var fields []string
	if err := line.Get("error"); err != "" {
		fields = append(fields, "error="+err)
	}
	for _, f := range line.Fields {
		if f.Key != "error" {
			fields = append(fields, f.Key+"="+f.Value)
		}
	}
	r.Fields = strings.Join(fields, "  ")
	return r
}
