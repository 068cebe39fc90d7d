// Command realworld holds one world of real processes. Package worldbuild builds
// it, and package runner starts it in namespaces of its own.
package main

import (
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/realengine"
	"github.com/etcdsim/etcdsim/internal/engine/tools"
	"github.com/etcdsim/etcdsim/internal/run/stage"
	"github.com/etcdsim/etcdsim/internal/run/wire"
)

func main() {
	realengine.Init(tools.Lookup)
	stage.Stage{Boot: func(req wire.Request) (engine.Engine, error) {
		return realengine.New(realengine.Config{Dir: ".", Version: req.Etcd, Binaries: req.Binaries})
	}}.PlayScript()
}
