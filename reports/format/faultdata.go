package format

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/display"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// faultData is a bar of the timeline.
type faultData struct {
	mark
	To    time.Duration `json:"to"`
	Open  bool          `json:"open,omitempty"` // it is still in force at To, the end of the run
	Hosts []string      `json:"hosts,omitempty"`
}

// faultsOf returns all that was wrong with the world, and for how long.
func faultsOf(events []reports.Event, past *history.History) []faultData {
	var faults []faultData
	for i, f := range past.Faults {
		bar := faultData{mark{f.From, display.Safe(f.Command)}, f.To, f.Active, f.Hosts}
		if clockStep(f) != 0 {
			bar.To, bar.Open = clockWrongUntil(past, i)
		}
		faults = append(faults, bar)
	}
	faults = append(faults, missingRecords(events, past.End)...)
	slices.SortStableFunc(faults, func(a, b faultData) int { return cmp.Compare(a.At, b.At) })
	return faults
}

// clockStep returns by how much a fault moved its hosts' clocks.
func clockStep(f history.Fault) time.Duration {
	if !strings.HasPrefix(f.Command, "clock ") {
		return 0
	}
	step, _ := time.ParseDuration(f.Command[strings.LastIndexByte(f.Command, ' ')+1:])
	return step
}

// clockWrongUntil returns when the clocks that one fault moved are all right again, if ever.
func clockWrongUntil(past *history.History, fault int) (to time.Duration, open bool) {
	offsets := map[string]time.Duration{}
	for i, f := range past.Faults {
		for _, host := range f.Hosts {
			offsets[host] += clockStep(f)
		}
		if i >= fault && !slices.ContainsFunc(past.Faults[fault].Hosts, func(host string) bool { return offsets[host] != 0 }) {
			return f.From, false
		}
	}
	return past.End, true
}

// missingRecords returns a bar for each removed record. It ends when the record is back,
// or when another takes its place as the only one of its name and type.
func missingRecords(events []reports.Event, end time.Duration) (bars []faultData) {
	type set struct{ host, name, kind string }
	type missing struct {
		bar  int
		data string
	}
	held, gone := map[set]int{}, map[set][]missing{}
	for i := range events {
		e := &events[i]
		if e.Kind != reports.KindRecord && e.Kind != reports.KindUnrecord {
			continue
		}
		zone := strings.SplitN(e.Text, " ", 5) // name, TTL, class, type, data
		if len(zone) < 5 {
			continue
		}
		key, data := set{e.Host, zone[0], zone[3]}, zone[4]
		if e.Kind == reports.KindUnrecord {
			held[key]--
			gone[key] = append(gone[key], missing{len(bars), data})
			bar := faultData{mark: mark{e.At, display.Safe("no record " + key.name + " " + key.kind + " " + data)}, To: end, Open: true}
			if e.Host != "" {
				bar.Hosts = []string{e.Host}
			}
			bars = append(bars, bar)
			continue
		}
		back := slices.IndexFunc(gone[key], func(m missing) bool { return m.data == data })
		if held[key]++; back < 0 && held[key] == 1 && len(gone[key]) == 1 {
			back = 0
		}
		if back >= 0 {
			bar := &bars[gone[key][back].bar]
			bar.To, bar.Open = e.At, false
			gone[key] = slices.Delete(gone[key], back, back+1)
		}
	}
	return bars
}
