package fuzz

import (
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
)

// An actCase is one form of an act, aimed at n2 while n1 leads.
type actCase struct {
	name string // of the form, unless it is the plainest
	// variant holds one digit for each choice that chaos makes about the act, each in its own base.
	variant uint32
	leader  bool
	aim     schedule.Aim      // for an act at a point
	needs   []schedule.Intent // come first in the plan
	then    []schedule.Intent // come after the act, and show what it has changed
	// effects are patterns for lines of [happenings], which must occur in this order.
	effects []string
}

func shows(effects ...string) actCase { return actCase{effects: effects} }

func (c actCase) as(name string, variant uint32) actCase {
	c.name, c.variant = name, variant
	return c
}

func (c actCase) after(steps ...schedule.Intent) actCase {
	c.needs = steps
	return c
}

func (c actCase) before(steps ...schedule.Intent) actCase {
	c.then = steps
	return c
}

// lasts is the case of a fault that begins and is healed.
func lasts(fault string) actCase { return shows("^fault "+fault+"$", "^heal "+fault+"$") }

// atTick is the case of an act at a point that every member passes ten times a second.
func atTick(what string, then ...string) actCase {
	c := shows(append([]string{"^point n2 etcd " + what + " raft.node.Tick "}, then...)...)
	c.aim = schedule.Aim{Point: "raft.node.Tick", Hit: 3}
	return c
}

// actCases returns the forms of each act. The first of a fault is run with every timing.
func actCases() map[schedule.Act][]actCase {
	const (
		stopped = "^exit n2 etcd terminated"
		killed  = "^exit n2 etcd killed"
		started = "^start n2 etcd "
		serves  = "^log c1 etcd .*ready to serve client requests"
		learner = `^log n1 etcd .*"added member".*"added-peer-is-learner":true`
		voter   = `^log n1 etcd .*"added member".*"added-peer-is-learner":false`
		promote = `^log n1 etcd .*"promote member"`
		update  = `^log n1 etcd .*"updated member"`
		remove  = `^log n1 etcd .*"removed member"`
		forced  = started + ".*--force-new-cluster"
		regrown = `^log n2 etcd .*"promote member"`
	)
	join, addLearner := schedule.Intent{Act: schedule.Join}, schedule.Intent{Act: schedule.AddLearner}
	const lowered, raised = `^log n1 etcd .*"updated cluster version".*"to":"3.6"`, `^log n1 etcd .*"updated cluster version".*"from":"3.6","to":"3.7"`
	runs := func(release string) string { return `^log n\d etcd .*"etcd-version":"` + release + `"` }
	downgradeOne, downgradeAll := schedule.Intent{Act: schedule.Downgrade, Who: 2}, schedule.Intent{Act: schedule.Downgrade, Variant: 1}
	return map[schedule.Act][]actCase{
		schedule.Downgrade: {
			shows(lowered, runs("3.6.18"), runs("3.6.18"), runs("3.6.18"), "the cluster has been downgraded"),
		},
		schedule.CancelDowngrade: {shows(runs(etcdmod.Default[1:]), raised).after(downgradeOne).before(schedule.Intent{Act: schedule.Upgrade})},
		schedule.Upgrade: {
			shows(runs(etcdmod.Default[1:]), runs(etcdmod.Default[1:]), runs(etcdmod.Default[1:]), raised).after(downgradeAll).as("each in turn", 1),
		},
		schedule.RollBack: {
			shows(runs(etcdmod.Default[1:]), runs("3.6.18")).after(downgradeAll, schedule.Intent{Act: schedule.Upgrade}),
		},
		schedule.Crash: {
			shows(killed, started),
			{name: "leader", leader: true, effects: []string{"^exit n1 etcd killed", "^start n1 etcd "}},
		},
		schedule.Transfer: {
			shows("^fault net partition -reject n2 n1,n3$", "^heal net partition", `^log n2 etcd .*"applied snapshot"`),
			shows(killed, started, `^log n2 etcd .*"applied snapshot"`).as("while it is down", 1),
		},
		schedule.Defragment: {shows(`^log n2 etcd .*"defragmenting"`)},
		schedule.Compact:    {shows(`^log n2 etcd .*"compact tree index"`)},
		schedule.Save:       {shows(`^log n2 etcd .*"sending database snapshot to client"`)},
		schedule.Alarm:      {lasts("maintain n2 alarm")},
		schedule.Restart:    {shows(stopped, started)},
		schedule.Pause:      {shows("^pause n2", "^resume n2")},
		schedule.Elect:      {shows("^log n2 etcd .*became leader")},

		schedule.Reboot:    {shows(stopped, "^power-off n2", "^power-on n2", started)},
		schedule.PowerLoss: {shows(killed, "^power-on n2", started)},
		schedule.Blackout:  {shows("^power-off n", "^power-off n", "^power-off n", "^power-on n", "^power-on n", "^power-on n")},

		schedule.StallAt:     {atTick("stalls for 30ms at")},
		schedule.SlowAt:      {atTick("stalls for 30ms, on each hit for 500ms, at")},
		schedule.CrashAt:     {atTick("stalls for 30ms and then crashes at", killed, started)},
		schedule.PowerLossAt: {atTick("stalls for 30ms and then loses power at", "^power-off n2", killed, "^power-on n2", started)},

		schedule.Isolate: {lasts("net isolate n2")},
		schedule.Partition: {
			lasts("net partition n2 n1,n3"),
			lasts("net partition n2 n[13]").as("from one", 1),
			lasts("net partition n2,n[13] n[13]").as("with another", 3),
			lasts("net partition -oneway n1,n3 n2").as("inbound", 4+8),
			lasts("net partition -reject n2 n1,n3").as("reject", 24),
			lasts(`net partition -loss=0\.5 n2 n1,n3`).as("loss", 5*96),
		},
		schedule.Lag:   {lasts("net lag n2 n1,n3 30ms")},
		schedule.Reset: {shows("^fault net reset n2 n1,n3$", "^log .*lost TCP streaming connection")},

		schedule.DNSFail: {
			lasts("dns fail servfail"),
			lasts("dns fail -for=n2 refused").as("refused for one", 1+2),
			lasts("dns fail nxdomain").as("nxdomain", 2*2),
			lasts("dns fail drop").as("drop", 2*3),
			lasts("dns fail truncate").as("truncate", 2*4),
		},
		schedule.DNSDelay: {lasts("dns delay 30ms"), lasts("dns delay -for=n2 30ms").as("for one", 1)},
		schedule.DropRecord: {
			shows(`^unrecord n2\..* A `, `^record n2\..* A `),
			shows(`^unrecord .* SRV .* n2\.`, `^record .* SRV .* n2\.`).as("SRV", 2*2),
			shows(`^unrecord .* PTR n2\.`, `^record .* PTR n2\.`).as("PTR", 2),
		},
		schedule.OtherScheme: {shows("^record _etcd-server-ssl", "^unrecord _etcd-server-ssl")},

		schedule.Bandwidth:      {lasts("net bandwidth n2 n1,n3 10kB/s")},
		schedule.MTU:            {lasts("net mtu n2 n1,n3 576")},
		schedule.NoRoute:        {lasts("net no-route n2")},
		schedule.Forget:         {shows("^fault net forget n1$")},
		schedule.DiskThroughput: {lasts("disk throughput n2 100kB/s")},
		schedule.OpenFiles:      {lasts("limit files n2 32")},
		schedule.CPUSlow:        {lasts("cpu slow n2 20us")},
		schedule.DNSCache:       {lasts("dns cache"), lasts("dns cache -for=n2").as("for one", 1)},
		schedule.DNSShuffle:     {lasts("dns shuffle")},
		schedule.Damage:         {shows("^fault disk flip -bits=8 n2 ", started, "^exit n2 etcd", remove, learner, promote)},

		schedule.DiskSlow:  {lasts("disk slow n2 30ms")},
		schedule.DiskFull:  {lasts("disk full n2")},
		schedule.DiskError: {lasts("disk error n2")},
		schedule.Defrag:    {shows("^log n2 etcd .*finished defragmenting")},

		schedule.Join: {shows(learner, "^start c1 etcd ", promote)},
		schedule.AddLearner: {
			shows(learner, serves),
			shows(learner, serves).as("late start, through a member", 1),
		},
		schedule.AddVoter: {shows(voter, serves), shows(voter, serves).as("through a member", 1)},
		schedule.Promote: {
			shows(promote).after(addLearner),
			shows(promote).after(addLearner).as("through a member", 1),
		},
		schedule.Update: {shows(update).after(join), shows(update).after(addLearner).as("learner, through a member", 1)},
		schedule.Remove: {
			shows(remove, "^exit c1 etcd").after(join),
			shows(remove).after(schedule.Intent{Act: schedule.AddLearner, Variant: 1}).as("never started", 1),
		},
		schedule.Write: {shows("^log n2 etcd .*triggering snapshot").as("enough for a snapshot", 1)},

		schedule.ForceNew: {
			shows(stopped, forced, regrown, regrown),
			shows("^power-off n2", forced, regrown, regrown).as("after a power loss", 1),
			shows(killed, forced, "^power-off n2", regrown, regrown).as("after a crash, with a reboot", 2+3),
		},
	}
}
