package x509

import "runtime"

func init() { runtime.SimPartition("process", &once, &systemRoots, &systemRootsErr) }
