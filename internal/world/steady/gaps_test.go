package steady

import (
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/reports"
)

func TestTheOutageIsTheLongestWaitForAnyAcknowledgement(t *testing.T) {
	const s = time.Second
	var g gaps
	g.offer(0)
	g.refuse("one member is down")
	g.acknowledge(0)
	g.offer(1 * s)
	g.offer(2 * s)
	g.refuse("no leader")
	g.acknowledge(9 * s)
	g.acknowledge(20 * s) // a straggler, for which nobody waits
	g.offer(21 * s)
	want := reports.Writes{Outage: 8 * s, OutageAt: 1 * s, Refusal: "no leader"}
	for end, want := range map[time.Duration]reports.Writes{
		22 * s: want,
		27 * s: {Outage: want.Outage, OutageAt: want.OutageAt, Refusal: want.Refusal, Stopped: true},
		40 * s: {Outage: 19 * s, OutageAt: 21 * s, Stopped: true},
	} {
		got := new(g).sumUp(end)
		if got.Outage != want.Outage || got.OutageAt != want.OutageAt || got.Refusal != want.Refusal || got.Stopped != want.Stopped {
			t.Errorf("at %v: got %+v, want %+v", end, got, want)
		}
	}
}
