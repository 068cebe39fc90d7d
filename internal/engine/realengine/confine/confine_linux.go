package confine

import (
	"os"
	"os/exec"
	"syscall"
)

// Confine makes cmd start as the first process of new user, pid, mount and
// network namespaces. It has no route to the machine's network, it is killed
// when its parent dies, and the kernel kills all that it started when it ends.
//
// The kernel takes the thread that calls cmd.Start for the parent, so no
// goroutine may end while it is locked to that thread.
func Confine(cmd *exec.Cmd) error {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	attr := cmd.SysProcAttr
	attr.Cloneflags |= syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: 0, HostID: os.Geteuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: 0, HostID: os.Getegid(), Size: 1}}
	attr.Pdeathsig = syscall.SIGKILL
	return nil
}
