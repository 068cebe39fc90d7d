// Package confine starts the world process of the real engine in namespaces of
// its own. It is apart from package realengine so that the parent need not link
// what only the world uses.
package confine

import (
	"errors"
	"fmt"
	"syscall"
)

// ErrUnavailable is wrapped by the errors that say that this machine cannot run
// the real engine.
var ErrUnavailable = errors.New("the real engine cannot run here")

// ErrNotLinux is the error on every other system.
var ErrNotLinux = fmt.Errorf("%w: it needs Linux namespaces; run it in a Linux virtual machine, or use the simulator (--engine sim)", ErrUnavailable)

const howToAllow = `It needs user namespaces. To turn them on:
  most systems:      sudo sysctl user.max_user_namespaces=15000
  Debian 10, Arch:   sudo sysctl kernel.unprivileged_userns_clone=1
  Ubuntu from 23.10: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
  Docker:            --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
The simulator (--engine sim) needs none of this`

// ExplainStart adds the way out to an error from starting a confined command, if
// the kernel refused the namespaces. It returns any other error as it is.
func ExplainStart(err error) error {
	for _, refusal := range []syscall.Errno{syscall.EPERM, syscall.EACCES, syscall.ENOSPC, syscall.EUSERS, syscall.EINVAL, syscall.ENOSYS} {
		if errors.Is(err, refusal) {
			return fmt.Errorf("%w: %w\n%s", ErrUnavailable, err, howToAllow)
		}
	}
	return err
}
