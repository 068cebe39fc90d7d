// Package etcdsim holds the module's own sources, so that a world can be built
// without a checkout. The API is in package harness.
package etcdsim

import (
	"embed"
	"io/fs"
)

//go:embed embed.go go.mod go.sum fakedns faults harness reports all:internal
var sources embed.FS

// Sources returns the files that a world is built from. It is for etcdsim's own use.
func Sources() fs.FS { return sources }
