package flag

import "runtime"

func init() { runtime.SimPartition("process", &CommandLine) }
