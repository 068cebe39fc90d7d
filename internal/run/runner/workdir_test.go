package runner

import (
	"testing"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

func TestAScenariosOwnLimitIsNotTheMachines(t *testing.T) {
	limit := reports.Event{Kind: reports.KindFault, Fault: &reports.Fault{
		Command: faults.OpenFiles{Hosts: []string{"n1"}, Limit: 40}.String(), Hosts: []string{"n1"},
	}}
	for host, want := range map[string]bool{"n1": false, "n2": true} {
		met := reports.Event{Kind: reports.KindLog, Host: host, Program: engine.Etcd, Text: "accept4: too many open files"}
		if err := machineFault([]reports.Event{limit, met}); (err != nil) != want {
			t.Errorf("%s: got %v", host, err)
		}
	}
}

func TestOnlyAProgramsErrorIsTheMachinesFault(t *testing.T) {
	const full = "write /var/lib/etcd/member/snap/db: no space left on device"
	for name, c := range map[string]struct {
		event reports.Event
		want  bool
	}{
		"etcd's":              {reports.Event{Kind: reports.KindLog, Program: engine.Etcd, Text: full}, true},
		"a command's":         {reports.Event{Kind: reports.KindLog, Program: engine.Etcdutl, Text: "Error: " + full}, true},
		"open files":          {reports.Event{Kind: reports.KindLog, Program: engine.Etcd, Text: "accept4: too many open files"}, true},
		"a value":             {reports.Event{Kind: reports.KindLog, Program: engine.Etcdctl, Text: full}, false},
		"a pattern of a step": {reports.Event{Kind: reports.KindStep, Text: full}, false},
	} {
		if err := machineFault([]reports.Event{c.event}); (err != nil) != c.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
