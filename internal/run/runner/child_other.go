//go:build !linux

package runner

import "syscall"

// childAttributes leave Ctrl-C to the runner. If the runner is killed, the world
// ends at its next frame.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
