package format

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/display"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// runData is what the script of a run's page draws from. Times are nanoseconds.
type runData struct {
	End    time.Duration `json:"end"`
	Hosts  []hostData    `json:"hosts,omitempty"`
	Faults []faultData   `json:"faults,omitempty"`
	Steps  []mark        `json:"steps,omitempty"`
	Rows   []row         `json:"rows,omitempty"`
}

type hostData struct {
	Name   string      `json:"name"`
	States []mark      `json:"states"`
	DNS    []mark      `json:"dns,omitempty"` // queries that failed
	Tables []tableData `json:"tables,omitempty"`
}

type mark struct {
	At   time.Duration `json:"at"`
	Text string        `json:"text"`
	Line int           `json:"line,omitempty"`
}

type faultData struct {
	mark
	To    time.Duration `json:"to"`
	Hosts []string      `json:"hosts,omitempty"`
}

type tableData struct {
	At      time.Duration `json:"at"`
	Cluster string        `json:"cluster"`
	Members [][4]string   `json:"members,omitempty"` // ID, name, role, peer URLs
}

// A row is a line of the merged log. Its keys are short because there are many.
type row struct {
	At     time.Duration `json:"t"`
	Host   string        `json:"h,omitempty"` // empty for the script and for faults
	Level  string        `json:"l"`           // a log level, "step" or "event"
	Text   string        `json:"m"`
	Fields string        `json:"f,omitempty"`
}

// A member asks again for a missing name many times a second, which would bury the logs.
const repeatQueriesAfter = 2 * time.Second

func newRunData(result *reports.Result) runData {
	past, events := pastOf(result), result.Events
	d := runData{End: past.End}
	failures := map[string][]mark{}
	lastShown := map[[3]string]time.Duration{}
	for i := range events {
		e := &events[i]
		switch {
		case e.Kind == reports.KindStep:
			d.Steps = append(d.Steps, mark{e.At, display.Safe(e.Text), e.Line})
		case e.Query != nil && e.Query.Result != "NOERROR":
			key := [3]string{e.Host, e.Query.Name, e.Query.Result}
			if at, shown := lastShown[key]; shown && e.At-at < repeatQueriesAfter {
				continue
			}
			lastShown[key] = e.At
			failures[e.Host] = append(failures[e.Host], mark{At: e.At, Text: display.Safe(queryText(e.Query))})
		}
		r := rowOf(e)
		for text := range strings.Lines(r.Text) {
			d.Rows = append(d.Rows, row{e.At, display.Safe(e.Host), r.Level, display.Safe(strings.TrimSuffix(text, "\n")), display.Safe(r.Fields)})
			r.Fields = ""
		}
	}
	for _, f := range past.Faults {
		d.Faults = append(d.Faults, faultData{mark{At: f.From, Text: display.Safe(f.Command)}, f.To, f.Hosts})
	}
	for _, h := range past.Hosts {
		host := hostData{Name: display.Safe(h.Name), DNS: failures[h.Name]}
		for _, span := range h.Spans {
			host.States = append(host.States, mark{At: span.At, Text: string(span.State)})
		}
		for _, view := range h.Tables {
			host.Tables = append(host.Tables, newTableData(view))
		}
		d.Hosts = append(d.Hosts, host)
	}
	return d
}

func newTableData(view history.View) tableData {
	t := tableData{At: view.At, Cluster: display.Safe(view.Cluster)}
	for _, m := range view.Table {
		role := "voter"
		if m.Learner {
			role = "learner"
		}
		t.Members = append(t.Members, [4]string{strconv.FormatUint(m.ID, 16), display.Safe(m.Name), role, display.Safe(strings.Join(m.PeerURLs, " "))})
	}
	return t
}

func queryText(q *reports.Query) string {
	return fmt.Sprintf("DNS %s %s: %s", q.Type, q.Name, q.Result)
}

// rowOf returns the row for an event, without text if it gets none.
func rowOf(e *reports.Event) row {
	switch {
	case e.Kind == reports.KindLog:
		return logRow(e)
	case e.Kind == reports.KindStep:
		return row{Level: "step", Text: fmt.Sprintf("%d: %s", e.Line, e.Text)}
	case e.Kind == reports.KindOutput:
		return row{Level: etcdlog.Plain.String(), Text: e.Text}
	case e.Query != nil && e.Query.Result != "NOERROR":
		return row{Level: etcdlog.Info.String(), Text: queryText(e.Query)}
	case e.Kind == reports.KindFault && e.Fault != nil:
		return row{Level: "event", Text: "fault: " + e.Fault.Command}
	case e.Kind == reports.KindHeal && e.Fault != nil:
		return row{Level: "event", Text: "healed: " + e.Fault.Command}
	}
	return row{Level: "event", Text: milestone(e)}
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
