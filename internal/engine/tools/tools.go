// Package tools holds the small programs that every host has besides etcd's own.
// Each is ordinary Go that uses the network and the files of the host it runs
// on, and does not know which engine that is.
package tools

import (
	"io"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// Main is a program. args does not hold its name, and the result is its exit code.
type Main = func(args []string, stdin io.Reader, stdout, stderr io.Writer) int

// Lookup returns the program called name: dig, curl or client.
func Lookup(name string) (Main, bool) {
	switch name {
	case engine.Dig:
		return dig, true
	case engine.Curl:
		return curl, true
	case engine.Client:
		return client, true
	}
	return nil, false
}
