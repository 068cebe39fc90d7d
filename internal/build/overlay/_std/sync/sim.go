package sync

import (
	"runtime"
	"unsafe"
)

// The runtime keeps the state of each lock that is a package variable.

// simState is 0 for a free mutex, and 1 for one that is held and has no waiters. One
// goroutine runs at a time, so it passes between those two without an atomic instruction.
func (m *Mutex) simState() *int32 { return (*int32)(unsafe.Pointer(m)) }

func (m *Mutex) Lock() {
	if addr := uintptr(unsafe.Pointer(m)); runtime.SimIsShared(addr) {
		runtime.SimLockShared(addr, false, true)
		return
	}
	if state := m.simState(); *state == 0 {
		*state = 1
		return
	}
	m.stdLock()
}

func (m *Mutex) TryLock() bool {
	if addr := uintptr(unsafe.Pointer(m)); runtime.SimIsShared(addr) {
		return runtime.SimLockShared(addr, false, false)
	}
	return m.stdTryLock()
}

func (m *Mutex) Unlock() {
	if addr := uintptr(unsafe.Pointer(m)); runtime.SimIsShared(addr) {
		runtime.SimUnlockShared(addr, false)
		return
	}
	if state := m.simState(); *state == 1 {
		*state = 0
		return
	}
	m.stdUnlock()
}

func (rw *RWMutex) Lock() {
	if addr := uintptr(unsafe.Pointer(rw)); runtime.SimIsShared(addr) {
		runtime.SimLockShared(addr, false, true)
		return
	}
	rw.stdLock()
}

func (rw *RWMutex) TryLock() bool {
	if addr := uintptr(unsafe.Pointer(rw)); runtime.SimIsShared(addr) {
		return runtime.SimLockShared(addr, false, false)
	}
	return rw.stdTryLock()
}

func (rw *RWMutex) Unlock() {
	if addr := uintptr(unsafe.Pointer(rw)); runtime.SimIsShared(addr) {
		runtime.SimUnlockShared(addr, false)
		return
	}
	rw.stdUnlock()
}

func (rw *RWMutex) RLock() {
	if addr := uintptr(unsafe.Pointer(rw)); runtime.SimIsShared(addr) {
		runtime.SimLockShared(addr, true, true)
		return
	}
	rw.stdRLock()
}

func (rw *RWMutex) TryRLock() bool {
	if addr := uintptr(unsafe.Pointer(rw)); runtime.SimIsShared(addr) {
		return runtime.SimLockShared(addr, true, false)
	}
	return rw.stdTryRLock()
}

func (rw *RWMutex) RUnlock() {
	if addr := uintptr(unsafe.Pointer(rw)); runtime.SimIsShared(addr) {
		runtime.SimUnlockShared(addr, true)
		return
	}
	rw.stdRUnlock()
}
