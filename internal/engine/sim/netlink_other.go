//go:build !linux

package sim

import "syscall"

// NetlinkRIB is never called, as only Linux has netlink.
func (guest) NetlinkRIB(_, _ int) ([]byte, error) { return nil, syscall.EAFNOSUPPORT }
