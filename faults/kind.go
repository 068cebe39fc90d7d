package faults

// A Kind is a family of the steps that chaos picks from.
type Kind string

// The kinds.
const (
	KindProcess    Kind = "process"    // kills, restarts, pauses and changes of leader
	KindPower      Kind = "power"      // reboots and losses of power
	KindNetwork    Kind = "network"    // partitions, loss, lag and resets
	KindDNS        Kind = "dns"        // spoiled answers, missing records, the other scheme's SRV set
	KindDisk       Kind = "disk"       // slow, full and failing disks, and defragmentation
	KindMembership Kind = "membership" // members added, promoted, updated and removed
	KindRecovery   Kind = "recovery"   // a forced new cluster that grows back
	KindCode       Kind = "code"       // stalls, kills and losses of power at points in etcd's code
	// KindMaintenance is snapshot transfers, defragmentation, compaction, snapshot saves and alarms.
	KindMaintenance Kind = "maintenance"
	KindVersions    Kind = "versions"  // upgrades, rollbacks and downgrades
	KindLinks       Kind = "links"     // little bandwidth, a low MTU, and no route to a dead host
	KindResources   Kind = "resources" // a disk's throughput, open files, and a slow processor
	KindResolver    Kind = "resolver"  // a cache in front of DNS, and records in another order
	KindDamage      Kind = "damage"    // a spoiled log, after which the member is replaced
)

// Kinds returns the kinds that "all" stands for.
func Kinds() []Kind {
	return append(DefaultKinds(), KindMembership, KindRecovery, KindCode, KindMaintenance, KindLinks, KindResources, KindResolver)
}

// EveryKind returns [Kinds], and then those that chaos picks from only if they are named.
func EveryKind() []Kind { return append(Kinds(), KindVersions, KindDamage) }

// DefaultKinds returns the kinds that chaos picks from unless it is told others.
func DefaultKinds() []Kind { return []Kind{KindProcess, KindPower, KindNetwork, KindDNS, KindDisk} }
