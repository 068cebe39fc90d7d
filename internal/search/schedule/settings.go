package schedule

import (
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/faults"
)

// IsHarsh reports whether the plan has a kind that opts into all that is harsher than plain
// chaos: more varied settings, etcd's own assertions, stricter losses of power, and a
// deadline for shutdowns.
func (p Plan) IsHarsh() bool { return isHarsh(p.Kinds) }

func isHarsh(kinds []faults.Kind) bool {
	return slices.Contains(kinds, faults.KindCode) || slices.Contains(kinds, faults.KindMaintenance)
}

// Settings returns flags and variables that the seed picks, as the newest etcd spells them.
// They make rare work common, turn on what is off by default, and shift timers against each other.
func Settings(seed uint64) []string { return newDice(seed, 1<<62).settings() }

func (d dice) settings() []string {
	var words []string
	maybe := func(p float64, choices ...string) bool {
		taken := d.chance(p)
		if taken {
			words = append(words, strings.Fields(oneOf(d, choices...))...)
		}
		return taken
	}
	maybe(0.25, "ETCD_VERIFY=all") // it doubles the cost of a run
	if maybe(0.8, "--snapshot-count=3", "--snapshot-count=10", "--snapshot-count=30", "--snapshot-count=100") {
		maybe(0.9, "--snapshot-catchup-entries=1", "--snapshot-catchup-entries=10", "--snapshot-catchup-entries=30")
		maybe(0.1, "--max-snapshots=1")
	}
	maybe(0.4, "--backend-batch-interval=5ms", "--backend-batch-interval=20ms", "--backend-batch-interval=1s", "--backend-batch-interval=5s")
	maybe(0.2, "--backend-batch-limit=1", "--backend-batch-limit=2", "--backend-batch-limit=10")
	maybe(0.1, "--backend-bbolt-freelist-type=array")
	maybe(0.5, "--compaction-batch-limit=1", "--compaction-batch-limit=3", "--compaction-batch-limit=10")
	maybe(0.15, "--compaction-sleep-interval=1ms", "--compaction-sleep-interval=200ms")
	maybe(0.1, "--auto-compaction-retention=1s", "--auto-compaction-retention=3s")
	maybe(0.5, "--watch-progress-notify-interval=100ms", "--watch-progress-notify-interval=1s")
	maybe(0.3, "--heartbeat-interval=50 --election-timeout=250", "--heartbeat-interval=100 --election-timeout=500")
	maybe(0.15, "--pre-vote=false")
	maybe(0.1, "--initial-election-tick-advance=false")
	maybe(0.05, "--auth-token-ttl=2")
	maybe(0.08, "--corrupt-check-time=1s")
	maybe(0.08, "--feature-gates=InitialCorruptCheck=true")
	maybe(0.08, "--feature-gates=CompactHashCheck=true --compact-hash-check-time=1s")
	maybe(0.1, "--feature-gates=LeaseCheckpoint=true")
	maybe(0.1, "--feature-gates=TxnModeWriteWithSharedBuffer=false")
	return words
}
