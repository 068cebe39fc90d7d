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
