package fuzz

import (
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/reports"
)

// A step whose cue etcd no longer logs would wait in vain, and no run would say so.
func TestEveryLogCueOccurs(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	run := runPlan(t, r, schedule.Plan{
		// With so short a log, the joiner needs a snapshot.
		Flags: []string{"--snapshot-catchup-entries=1", "--auto-compaction-retention=3s"}, Restart: true,
		Intents: []schedule.Intent{
			{Act: schedule.Write, Pause: 5 * time.Second, Variant: 3},
			{Act: schedule.Join, Pause: 5 * time.Second},
			{Act: schedule.Update},
			{Act: schedule.Remove},
			{Act: schedule.Defrag},
		},
	}, false)
	cues := schedule.LogCues()
	if len(cues) == 0 {
		t.Fatal("there are no cues")
	}
	for _, cue := range cues {
		pattern := regexp.MustCompile(cue)
		logged := slices.ContainsFunc(run.result.Events, func(e reports.Event) bool {
			return e.Kind == reports.KindLog && e.Program == "etcd" && pattern.MatchString(e.Text)
		})
		if !logged {
			t.Errorf("etcd %s never logged %q; follow its new wording, or add a step that provokes it", r.Version(), cue)
		}
	}
}
