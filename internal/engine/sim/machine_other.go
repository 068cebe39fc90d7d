//go:build !linux

package sim

import "syscall"

// seesEverySync is false, as etcd syncs through fcntl on macOS. A power loss
// then keeps every write, which is one legal outcome.
const seesEverySync = false

func obeyFileModes() error { return nil }

// unmap is never called, as the overlay does not see mappings here.
func unmap(_, _ uintptr) {}

// diesWithWorld asks for nothing. A guest ends when its pipe closes, and the runner kills one that spins.
func diesWithWorld() *syscall.SysProcAttr { return nil }
