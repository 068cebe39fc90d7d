package chaos

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/step"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// An arsenal is what an operator knows about points.
type arsenal struct {
	aimer *schedule.Aimer
	made  time.Time // when the aimer looked at the hits
	armed bool      // since the latest "unstall"
}

// arm carries out an intent that acts at a point. Nothing else that chaos does may
// depend on it, so that a run is the same without the stalls that never fire.
func (o *operator) arm(intent schedule.Intent) {
	victim := o.victimOf(intent)
	if !o.can(engine.Points) {
		o.leaveOut("faults at points", "this engine cannot inject them")
		return
	}
	if victim == nil {
		return
	}
	if o.code.aimer == nil || time.Since(o.code.made) > 0 {
		table, hits := o.Hosts.Points()
		o.code.aimer, o.code.made = schedule.NewAimer(table, hits, len(o.members)), time.Now()
	}
	aim := o.code.aimer.Aim(intent)
	stall := supervise.Stall{At: supervise.At{Point: aim.Point, Hit: aim.Hit}, Length: intent.Amount, Fired: o.record.Aimed(aim)}
	switch intent.Act {
	case schedule.SlowAt:
		stall.Repeat = intent.Lasts
	case schedule.CrashAt:
		stall.Then, stall.Down = supervise.Crashes, max(intent.Lasts, time.Millisecond)
	case schedule.PowerLossAt:
		stall.Then, stall.Down = supervise.LosesPower, max(intent.Lasts, time.Millisecond)
		stall.Loss = o.loss(intent)
	}
	host := victim.name
	if aim.InClient { // clients may run on any host
		hosts := o.Hosts.HostNames()
		host = hosts[int(intent.Who%uint32(len(hosts)))]
	}
	o.code.armed = true
	if stall.Down > 0 {
		o.burdens = append(o.burdens, burden{until: stall.Down, stall: true})
	}
	o.do(step.Stall{Host: host, Stall: stall})
}

// timeForPoints returns the rest of the plan's time, if there are stalls that may fire in it.
func (o *operator) timeForPoints() time.Duration {
	if o.can(engine.Points) && slices.ContainsFunc(o.plan.Intents, func(s schedule.Intent) bool { return s.Act.AtPoint() }) {
		return (o.plan.For - o.elapsed()).Truncate(100 * time.Millisecond)
	}
	return 0
}

func (o *operator) disarm() {
	if o.code.armed {
		o.code.armed = false
		o.do(step.Unstall{})
	}
}
