//go:build etcdsim_world

// Command simworld holds one simulated world. Package worldbuild builds it, and
// package runner starts it.
package main

import (
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/programs"
	"github.com/etcdsim/etcdsim/internal/run/stage"
	"github.com/etcdsim/etcdsim/internal/run/wire"
)

func main() {
	stage.Stage{Boot: func(req wire.Request) (engine.Engine, error) { return programs.Boot(req.Seed, req.Etcd, nil) }}.PlayScript()
}
