package runner

import (
	"testing"

	"github.com/etcdsim/etcdsim/reports"
)

func TestOnlyARealFullDiskIsTheMachinesFault(t *testing.T) {
	full := reports.Event{Kind: reports.KindLog, Text: "write /var/lib/etcd/member/snap/db: no space left on device"}
	fault := func(area string) reports.Event {
		return reports.Event{Kind: reports.KindFault, Fault: &reports.Fault{Area: area}}
	}
	for name, c := range map[string]struct {
		events []reports.Event
		want   bool
	}{
		"real":                {[]reports.Event{fault("net"), full}, true},
		"injected":            {[]reports.Event{fault("disk"), full}, false},
		"a pattern of a step": {[]reports.Event{{Kind: reports.KindStep, Text: full.Text}}, false},
	} {
		if got := ranOutOfSpace(c.events); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
