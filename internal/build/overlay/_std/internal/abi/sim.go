package abi

import "unsafe"

// SimHash hashes a key that holds pointers without looking at their addresses.
var SimHash func(t *Type, p unsafe.Pointer, h uintptr) uintptr

// Hasher takes the place of the field of that name, so every map, sync.Map and
// unique.Make comes here.
func (t *MapType) Hasher(p unsafe.Pointer, h uintptr) uintptr {
	if k := t.Key; k.PtrBytes != 0 && k.Kind() != String && SimHash != nil {
		return SimHash(k, p, h)
	}
	return t.StdHasher(p, h)
}
