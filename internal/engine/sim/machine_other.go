//go:build !linux

package sim

// seesEverySync is false, as etcd syncs through fcntl on macOS. A power loss
// then keeps every write, which is one legal outcome.
const seesEverySync = false

func obeyFileModes() error { return nil }

// unmap is never called, as the overlay does not see mappings here.
func unmap(_, _ uintptr) {}
