// Package realengine runs hosts as Linux namespaces and their programs as real
// processes. It knows nothing of scenarios or members.
//
// An engine fills one process, which its parent starts under confine.Confine and
// whose main function calls Init first.
package realengine

import (
	"io"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// Binaries are the programs of one etcd.
type Binaries = engine.Binaries

// Config is what New needs.
type Config struct {
	Dir     string // the work directory
	Version string // the default release; that of Binaries[""] if empty
	// Binaries has the default under "", and the rest under the values of
	// engine.Spec.Version. The engine runs no other file of the machine.
	Binaries map[string]Binaries
}

// A Tool is a program that is linked into this binary. It returns its exit code.
type Tool = func(args []string, stdin io.Reader, stdout, stderr io.Writer) int
