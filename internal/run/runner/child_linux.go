package runner

import "syscall"

// childAttributes leave Ctrl-C to the runner, and end the world if the runner is killed.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
