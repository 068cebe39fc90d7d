package sysrand

import "runtime"

// Read fills b from the random stream of the calling process.
func Read(b []byte) {
	for i := range b {
		b[i] = byte(runtime.SimRand())
	}
}
