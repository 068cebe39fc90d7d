// Package tools holds the small programs that every host has besides etcd's own.
// Each is ordinary Go that uses the network and the files of the host it runs
// on, and does not know which engine that is.
package tools

import (
	"fmt"
	"io"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// Main is a program. args does not hold its name, and the result is its exit code.
type Main = func(args []string, stdin io.Reader, stdout, stderr io.Writer) int

// Check refuses arguments that the small dig or curl cannot follow. The real one might, so such
// an exit says nothing about the server. It accepts the arguments of any other program.
func Check(name string, args []string) (err error) {
	switch name {
	case engine.Dig:
		_, err = parseDig(args)
	case engine.Curl:
		_, err = parseCurl(args)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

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
