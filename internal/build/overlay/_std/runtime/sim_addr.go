package runtime

import (
	"internal/abi"
	"unsafe"
)

func init() { abi.SimHash = simHash }

// simIDs numbers heap addresses in the order in which they are first hashed or
// printed. It is an open-addressed table outside the heap, so it keeps nothing alive.
var simIDs struct {
	slots      unsafe.Pointer
	size, used uintptr
	last       uintptr
}

type simID struct{ addr, id uintptr }

const simIDSize = unsafe.Sizeof(simID{})

func simSlot(addr uintptr) *simID {
	for i := addr * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		e := (*simID)(add(simIDs.slots, i&(simIDs.size-1)*simIDSize))
		if e.addr == addr || e.addr == 0 {
			return e
		}
	}
}

func simRebuildIDs(size uintptr, dropFreed bool) {
	old := simIDs
	simIDs.slots, simIDs.size, simIDs.used = sysAlloc(size*simIDSize, &memstats.other_sys, "sim ids"), size, 0
	for i := range old.size {
		e := *(*simID)(add(old.slots, i*simIDSize))
		if e.addr == 0 {
			continue
		}
		if dropFreed {
			if s := spanOfHeap(e.addr); s == nil || s.isFree(s.objIndex(e.addr)) {
				continue
			}
		}
		*simSlot(e.addr) = e
		simIDs.used++
	}
	if old.size > 0 {
		sysFree(old.slots, old.size*simIDSize, &memstats.other_sys)
	}
}

// simForgetFreed runs with the world stopped, after the eager sweep that ends each collection.
func simForgetFreed() {
	if simIDs.size > 0 {
		simRebuildIDs(simIDs.size, true)
	}
}

// SimRestartAddrs makes the numbers given from now on independent of what ran before.
func SimRestartAddrs() { simIDs.last = 1 << 28 }

// SimAddr returns a stand-in for addr that does not depend on the layout of memory.
func SimAddr(addr uintptr) uintptr {
	if spanOfHeap(addr) == nil {
		if image := &firstmoduledata; image.text <= addr && addr < image.end {
			return addr - image.text
		}
		return addr
	}
	if simIDs.used*2 >= simIDs.size {
		simRebuildIDs(max(4096, simIDs.size*2), false)
	}
	e := simSlot(addr)
	if e.addr == 0 {
		simIDs.used++
		simIDs.last += 16
		*e = simID{addr, 0xc000000000 + simIDs.last}
	}
	return e.id
}

// simHash is typehash with every pointer replaced by its stand-in.
func simHash(t *_type, p unsafe.Pointer, h uintptr) uintptr {
	if t.PtrBytes == 0 {
		return typehash(t, p, h)
	}
	switch t.Kind() {
	case abi.Pointer, abi.Chan, abi.UnsafePointer:
		id := SimAddr(*(*uintptr)(p))
		return memhash64(noescape(unsafe.Pointer(&id)), h)
	case abi.Interface:
		e := (*eface)(p)
		dyn := e._type
		if dyn == nil {
			return h
		}
		if len((*interfacetype)(unsafe.Pointer(t)).Methods) > 0 {
			dyn = (*iface)(p).tab.Type
		}
		if dyn.Equal == nil {
			panic(errorString("hash of unhashable type " + toRType(dyn).string()))
		}
		if dyn.IsDirectIface() {
			return c1 * simHash(dyn, unsafe.Pointer(&e.data), h^c0)
		}
		return c1 * simHash(dyn, e.data, h^c0)
	case abi.Array:
		a := (*arraytype)(unsafe.Pointer(t))
		for i := range a.Len {
			h = simHash(a.Elem, add(p, i*a.Elem.Size_), h)
		}
		return h
	case abi.Struct:
		for _, f := range (*structtype)(unsafe.Pointer(t)).Fields {
			if !f.Name.IsBlank() {
				h = simHash(f.Typ, add(p, f.Offset), h)
			}
		}
		return h
	}
	return typehash(t, p, h)
}
