package lockstep_test

import (
	"testing"

	"github.com/etcdsim/etcdsim/harness"
)

// Package sim runs the same files on a function inside the world.
func TestAProgramOfItsOwn(t *testing.T) {
	programs := map[string]string{"toolbox": "../../testdata/toolbox/main"}
	harness.Run(t, harness.Params{Dir: "../../testdata/both", Programs: programs, Seeds: 3})
}

func TestAProgramThatEmbedsEtcd(t *testing.T) {
	const dir = "../../testdata/embedder"
	harness.Run(t, harness.Params{Dir: dir, Programs: map[string]string{"embedder": dir}})
}

// "make test-lockstep" runs every bundled scenario so, and compares traces.
func TestEveryMemberInLockstep(t *testing.T) {
	for _, topic := range []string{"five-reports", "language", "disk"} {
		t.Run(topic, func(t *testing.T) {
			harness.Run(t, harness.Params{Dir: "../../../../scenarios/" + topic, Lockstep: true})
		})
	}
}
