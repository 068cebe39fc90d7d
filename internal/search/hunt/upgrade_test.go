package hunt

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/run/runner"
)

func TestARoutePassesThroughWhatEtcdAsksFor(t *testing.T) {
	for ends, want := range map[[2]etcdconf.Version]string{
		{"v3.6.11", "v3.7.4"}:         "v3.6.11 default",
		{"v3.7.0", "v3.7.4"}:          "v3.7.0 default",
		{"v3.6.1", "v3.7.4"}:          "v3.6.1 v3.6.18 default",
		{"v3.5.4", "v3.7.4"}:          "v3.5.4 v3.5.37 v3.6.18 default",
		{"v3.5.30", "v3.8.0-alpha.0"}: "v3.5.30 v3.6.18 " + etcdmod.Default + " default",
		{"v3.7.4", "v3.5.37"}:         "v3.7.4 v3.6.18 default",
		{"v3.7.4", "v3.9.0"}:          "no release of 3.8 is known",
	} {
		route, err := Route(ends[0], ends[1])
		var names []string
		for _, stop := range route {
			names = append(names, stop.Name)
		}
		if got := strings.Join(names, " "); got != want && !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s: got %s, %v; want %s", ends, got, err, want)
		}
	}
}

func TestEveryUpgradeMovesAlongItsRoute(t *testing.T) {
	route, _ := Route("v3.5.37", "v3.7.4")
	all := Upgrades{route}
	for seed := range uint64(60) {
		drawn := all.Draw(seed)
		for _, s := range append(drawn.Simpler(), drawn, drawn.Mutate(seed+1000)) {
			text := s.Text()
			if _, err := runner.Parse("hunt", []byte(text)); err != nil || !strings.Contains(text, "versions -keep-settings -versions=v3.5.37,v3.6.18,default") {
				t.Fatalf("seed %d: %v\n%s", seed, err, text)
			}
			if strings.Contains(text, " v3.5.37\n") && strings.Contains(text, "--feature-gates") {
				t.Fatalf("seed %d has a flag that its first release lacks:\n%s", seed, text)
			}
		}
		data, _ := json.Marshal(drawn)
		if again, err := all.Decode(data); err != nil || again.Text() != drawn.Text() {
			t.Fatalf("%s: got %v, %v", data, again, err)
		}
	}
}
