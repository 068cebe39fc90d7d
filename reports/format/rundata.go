package format

import (
	"strconv"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/display"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// runData is what the script of a run's page draws from. Times are nanoseconds.
type runData struct {
	End    time.Duration `json:"end"`
	Hosts  []hostData    `json:"hosts,omitempty"`
	Faults []faultData   `json:"faults,omitempty"`
	Rows   []row         `json:"rows,omitempty"`
}

type hostData struct {
	Name     string        `json:"name"`
	Short    string        `json:"short"`  // fits a lane, and is like no other host's
	Member   bool          `json:"member"` // it ran etcd at some time
	States   []mark        `json:"states"`
	Versions []mark        `json:"versions,omitempty"` // only if some host ran another than the run's
	Programs []programData `json:"programs,omitempty"`
	Tables   []tableData   `json:"tables,omitempty"`
}

type mark struct {
	At   time.Duration `json:"at"`
	Text string        `json:"text"`
}

// programData is the life of a service other than etcd.
type programData struct {
	Name   string `json:"name"`
	States []mark `json:"states"`
}

type tableData struct {
	At      time.Duration `json:"at"`
	Cluster string        `json:"cluster"`
	Members [][4]string   `json:"members,omitempty"` // ID, name, role, peer URLs
}

// The states of what is not a member.
const (
	up      = "up"
	running = "running"
)

func newRunData(result *reports.Result) runData {
	past := pastOf(result)
	d := runData{End: past.End, Rows: rowsOf(result.Events, past), Faults: faultsOf(result.Events, past)}
	var names []string
	mixed := false
	for _, h := range past.Hosts {
		names = append(names, display.Safe(h.Name))
		for _, run := range h.Runs {
			mixed = mixed || run.Start.Version != "" && run.Start.Version != result.Etcd
		}
	}
	short := shortNames(names)
	for i, h := range past.Hosts {
		host := hostData{Name: names[i], Short: short[i], Member: h.Last(history.Etcd) != nil, Programs: programsOf(h)}
		for _, span := range h.Spans {
			host.States = append(host.States, mark{span.At, string(span.State)})
		}
		if !host.Member {
			host.States = powerOf(h.Name, result.Events)
		}
		for _, run := range h.Runs {
			if mixed && run.Program == history.Etcd {
				host.Versions = append(host.Versions, mark{run.From, display.Safe(run.Start.Version)})
			}
		}
		for _, view := range h.Tables {
			host.Tables = append(host.Tables, newTableData(view))
		}
		d.Hosts = append(d.Hosts, host)
	}
	return d
}

// powerOf returns the states of a host that never runs etcd.
func powerOf(host string, events []reports.Event) []mark {
	states := []mark{{0, up}}
	for i := range events {
		switch e := &events[i]; {
		case e.Host == host && e.Kind == reports.KindPowerOff:
			states = append(states, mark{e.At, string(history.Down)})
		case e.Host == host && e.Kind == reports.KindPowerOn:
			states = append(states, mark{e.At, up})
		}
	}
	return states
}

func programsOf(h *history.Host) (programs []programData) {
	place := map[string]int{}
	for _, run := range h.Runs {
		if run.Program == history.Etcd || !run.Start.Service {
			continue
		}
		if _, seen := place[run.Program]; !seen {
			place[run.Program] = len(programs)
			programs = append(programs, programData{display.Safe(run.Program), []mark{{0, string(history.Down)}}})
		}
		p := &programs[place[run.Program]]
		p.States = append(p.States, mark{run.From, running})
		if run.Exit != nil {
			p.States = append(p.States, mark{run.To, string(history.Down)})
		}
	}
	return programs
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
