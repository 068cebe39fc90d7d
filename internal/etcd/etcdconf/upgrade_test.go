package etcdconf

import (
	"slices"
	"testing"
)

func TestFlagsGoFromOneReleaseToAnother(t *testing.T) {
	old := []string{"--experimental-compaction-batch-limit=3", "--experimental-initial-corrupt-check", "--experimental-enable-lease-checkpoint=false"}
	dependent, newest := Unspell(append([]string{"--name=n1", "--experimental-unheard-of"}, old...))
	if !slices.Equal(dependent, old) {
		t.Errorf("got %q, want %q", dependent, old)
	}
	up, _ := Version("v3.7.4").Spell(newest)
	if want := []string{"--compaction-batch-limit=3", "--feature-gates=InitialCorruptCheck=true,LeaseCheckpoint=false"}; !slices.Equal(up, want) {
		t.Errorf("got %q, want %q", up, want)
	}
	_, newest = Unspell(up)
	down, _ := Version("v3.5.4").Spell(newest)
	if old[1] += "=true"; !slices.Equal(down, old) {
		t.Errorf("got %q, want %q", down, old)
	}
}
