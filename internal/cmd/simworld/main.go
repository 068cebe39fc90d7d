//go:build etcdsim_world

// Command simworld holds one simulated world. Package worldbuild builds it, and
// package runner starts it. Another world may start it too, for its etcd.
package main

import (
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/programs"
	"github.com/etcdsim/etcdsim/internal/run/stage"
	"github.com/etcdsim/etcdsim/internal/run/wire"
)

func main() {
	programs.ServeOtherWorld()
	stage.Stage{Boot: func(req wire.Request) (engine.Engine, error) {
		return programs.Boot(req.Seed, req.Etcd, req.Lockstep, nil)
	}}.PlayScript()
}
