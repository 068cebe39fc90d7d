//go:build !linux

package realengine

import (
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/realengine/confine"
)

// Init does nothing off Linux.
func Init(func(name string) (Tool, bool)) {}

// New returns confine.ErrNotLinux.
func New(Config) (engine.Engine, error) { return nil, confine.ErrNotLinux }
