// Package tools holds the small programs that every host has besides etcd's own.
// Each is ordinary Go that uses the network and the files of the host it runs
// on, and knows nothing of engines or worlds.
package tools

import "io"

// Main is a program. args does not hold its name, and the result is its exit code.
type Main = func(args []string, stdin io.Reader, stdout, stderr io.Writer) int

// Lookup returns the program called name: dig, curl or client.
func Lookup(name string) (Main, bool) {
	switch name {
	case "dig":
		return dig, true
	case "curl":
		return curl, true
	case "client":
		return client, true
	}
	return nil, false
}
