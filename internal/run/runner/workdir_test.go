package runner

import (
	"testing"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/machine"
	"github.com/etcdsim/etcdsim/reports"
)

func TestAScenariosOwnLimitIsNotTheMachines(t *testing.T) {
	most, _ := machine.OpenFiles.Value()
	unit := func(limit int) reports.Event {
		return reports.Event{Kind: reports.KindStart, Host: "n1", Start: &reports.Start{OpenFiles: limit}}
	}
	fault := func(host string) reports.Event {
		return reports.Event{Kind: reports.KindFault, Fault: &reports.Fault{Hosts: []string{host}, OpenFiles: 40}}
	}
	met := reports.Event{Kind: reports.KindLog, Host: "n1", Program: engine.Etcd, Text: "accept4: too many open files"}
	for name, c := range map[string]struct {
		limit    reports.Event
		machines bool
	}{
		"a fault":                      {fault("n1"), false},
		"a fault on another host":      {fault("n2"), true},
		"a unit's limit":               {unit(40), false},
		"a unit with none":             {unit(0), true},
		"a unit's above the machine's": {unit(int(most) + 1), true},
	} {
		if err := machineFault([]reports.Event{c.limit, met}); (err != nil) != c.machines {
			t.Errorf("%s: got %v", name, err)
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
