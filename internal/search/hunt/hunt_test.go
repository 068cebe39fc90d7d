package hunt

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/internal/world/traffic"
)

func TestEverySetupPassesVet(t *testing.T) {
	for _, etcd := range []etcdconf.Version{"v3.5.0", "v3.7.4"} {
		for seed := range uint64(150) {
			drawn := Setups{etcd}.Draw(seed)
			for _, s := range append(drawn.Simpler(), drawn, drawn.Mutate(seed+1000)) {
				if _, err := runner.Parse("hunt", []byte(s.Text())); err != nil {
					t.Fatalf("seed %d: %v\n%s", seed, err, s.Text())
				}
			}
		}
	}
}

func TestSetupsCoverEveryKind(t *testing.T) {
	var loads []traffic.Kind
	var kinds []faults.Kind
	for seed := range uint64(300) {
		s := Setups{"v3.7.4"}.draw(newDice(seed))
		loads, kinds = append(loads, s.Load...), append(kinds, s.Faults...)
	}
	for _, kind := range traffic.Kinds() {
		if !slices.Contains(loads, kind) {
			t.Errorf("no setup has the load %s", kind)
		}
	}
	for _, kind := range faults.Kinds() {
		if !slices.Contains(kinds, kind) {
			t.Errorf("no setup has the faults %s", kind)
		}
	}
}

func TestSimplifyingEndsAndChangesNoSetup(t *testing.T) {
	for seed := range uint64(50) {
		s := Setups{"v3.7.4"}.Draw(seed)
		for steps := 0; ; steps++ {
			before, simpler := s.Text(), s.Simpler()
			if s.Text() != before || steps > 50 {
				t.Fatalf("seed %d, step %d: from\n%s\nto\n%s", seed, steps, before, s.Text())
			}
			if len(simpler) == 0 {
				break
			}
			s = simpler[len(simpler)-1]
		}
	}
}

func TestStoredSetupServesAnotherRelease(t *testing.T) {
	var old, recent fuzz.Setups = Setups{"v3.5.4"}, Setups{"v3.7.4"}
	for seed := range uint64(50) {
		data, err := json.Marshal(old.Draw(seed))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := recent.Decode(data); err != nil || got.Text() != recent.Draw(seed).Text() {
			t.Fatalf("%s: got %v, %v", data, got, err)
		}
	}
	if _, err := recent.Decode([]byte(`{"members":-1}`)); err == nil {
		t.Error("a setup without members was read")
	}
}
