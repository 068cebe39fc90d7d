//go:build go1.27

package maps

import (
	"internal/abi"
	"unsafe"
)

func AlgInit() {
	for i := range hashkey {
		hashkey[i] = uintptr(bootstrapRand())
	}
}

func simHash64(typ *abi.MapType, key uint64, seed uintptr) uintptr {
	return typ.Hasher(abi.NoEscape(unsafe.Pointer(&key)), seed)
}
