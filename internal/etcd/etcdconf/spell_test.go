package etcdconf

import (
	"slices"
	"strings"
	"testing"
)

func TestSpell(t *testing.T) {
	words := strings.Fields("ETCD_VERIFY=all --snapshot-count=3 --snapshot-catchup-entries=1 --compaction-batch-limit=2 " +
		"--feature-gates=LeaseCheckpoint=true --feature-gates=CompactHashCheck=true")
	for version, want := range map[Version]string{
		"v3.7.4": "--snapshot-count=3 --snapshot-catchup-entries=1 --compaction-batch-limit=2 --feature-gates=LeaseCheckpoint=true,CompactHashCheck=true",
		"v3.5.21": "--snapshot-count=3 --experimental-snapshot-catchup-entries=1 --experimental-compaction-batch-limit=2 " +
			"--experimental-enable-lease-checkpoint=true --experimental-compact-hash-check-enabled=true",
		"v3.5.4":  "--snapshot-count=3 --experimental-compaction-batch-limit=2 --experimental-enable-lease-checkpoint=true",
		"v3.1.12": "--snapshot-count=3",
	} {
		if flags, env := version.Spell(words); strings.Join(flags, " ") != want || !slices.Equal(env, words[:1]) {
			t.Errorf("%s: got %q and %q, want %s", version, flags, env, want)
		}
	}
}
