//go:build !linux

package confine

import "os/exec"

// Confine returns ErrNotLinux.
func Confine(*exec.Cmd) error { return ErrNotLinux }
