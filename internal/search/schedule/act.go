package schedule

import "github.com/etcdsim/etcdsim/faults"

// An Act is what an intent does. Its value is its name in a campaign's summary.
type Act string

// The acts.
const (
	Crash   Act = "crash"
	Restart Act = "restart"
	Pause   Act = "pause"
	Elect   Act = "elect"

	Reboot    Act = "reboot"
	PowerLoss Act = "power loss"
	Blackout  Act = "blackout" // of every host

	Isolate   Act = "isolate"
	Partition Act = "partition"
	Lag       Act = "lag"
	Reset     Act = "reset"

	DNSFail     Act = "dns fail"
	DNSDelay    Act = "dns delay"
	DropRecord  Act = "missing record"
	OtherScheme Act = "other scheme's SRV"

	DiskSlow  Act = "disk slow"
	DiskFull  Act = "disk full"
	DiskError Act = "disk error"
	Defrag    Act = "defrag"

	Join       Act = "join"
	AddLearner Act = "add learner"
	AddVoter   Act = "add voter"
	Promote    Act = "promote"
	Update     Act = "update"
	Remove     Act = "remove"
	Write      Act = "write" // gives joiners something to catch up with

	ForceNew Act = "force new cluster"

	Transfer   Act = "snapshot transfer"
	Defragment Act = "defragment" // like Defrag, but as the harness, so under auth too
	Compact    Act = "compact"
	Save       Act = "snapshot save"
	Alarm      Act = "alarm"

	Bandwidth Act = "bandwidth"
	MTU       Act = "mtu"
	NoRoute   Act = "no route"
	Forget    Act = "forget" // a forwarder's connections

	DiskThroughput Act = "disk throughput"
	OpenFiles      Act = "open files"
	CPUSlow        Act = "cpu slow"

	DNSCache   Act = "dns cache"
	DNSShuffle Act = "dns shuffle"

	Damage Act = "damage"
)

// actsOf lists an act as often as it is likely.
func actsOf(kind faults.Kind) []Act {
	switch kind {
	case faults.KindProcess:
		return []Act{Crash, Crash, Crash, Restart, Restart, Pause, Pause, Elect}
	case faults.KindPower:
		return []Act{Reboot, PowerLoss, PowerLoss, PowerLoss, Blackout}
	case faults.KindNetwork:
		return []Act{Isolate, Isolate, Partition, Partition, Partition, Lag, Lag, Reset}
	case faults.KindDNS:
		return []Act{DNSFail, DNSFail, DNSDelay, DropRecord, DropRecord, OtherScheme}
	case faults.KindDisk:
		return []Act{DiskSlow, DiskSlow, DiskSlow, DiskFull, DiskError, Defrag}
	case faults.KindMembership:
		return []Act{Join, Join, AddLearner, AddLearner, AddVoter, Promote, Promote, Update, Update, Remove, Remove, Write}
	case faults.KindRecovery:
		return []Act{ForceNew}
	case faults.KindMaintenance:
		return []Act{Transfer, Transfer, Transfer, Transfer, Defragment, Defragment, Defragment, Defragment, Compact, Save, Alarm}
	case faults.KindLinks:
		return []Act{Bandwidth, MTU, NoRoute, Forget}
	case faults.KindResources:
		return []Act{DiskThroughput, OpenFiles, CPUSlow}
	case faults.KindResolver:
		return []Act{DNSCache, DNSShuffle}
	case faults.KindDamage:
		return []Act{Damage}
	case faults.KindCode:
		return codeActs()
	case faults.KindVersions:
		return versionActs()
	}
	return nil
}

// breaksOf returns the acts of these kinds that cut short whatever a member is doing.
func breaksOf(kinds []faults.Kind) (acts []Act) {
	for _, kind := range kinds {
		acts = append(acts, map[faults.Kind][]Act{
			faults.KindProcess: {Crash, Crash}, faults.KindPower: {PowerLoss, PowerLoss}, faults.KindDisk: {DiskFull, DiskError},
		}[kind]...)
	}
	return acts
}

// Plainer returns an act that can often stand in for this one, and needs fewer lines or concepts.
func (a Act) Plainer() Act {
	switch a {
	case SlowAt, CrashAt:
		return StallAt
	case PowerLossAt:
		return CrashAt
	case AddVoter, AddLearner:
		return Join
	case Crash, Restart, PowerLoss:
		return Reboot
	}
	return a
}

// IsFault reports whether the act happens to a cluster, at any moment, where the
// others are what its operator does, one after the other, or wait at a point.
func (a Act) IsFault() bool {
	switch a {
	case Join, AddLearner, AddVoter, Promote, Update, Remove, Write, ForceNew, Transfer, Damage:
		return false
	}
	return !a.AtPoint() && !a.ChangesVersion()
}
