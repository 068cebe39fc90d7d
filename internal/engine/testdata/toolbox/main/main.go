// Command main is the toolbox as an OS process of its own.
package main

import "github.com/etcdsim/etcdsim/internal/engine/testdata/toolbox"

func main() { toolbox.Main() }
