package syscall

// Every simulated process seems to be root's, and a child of init.

func Getuid() int  { return simOr(0, stdGetuid) }
func Geteuid() int { return simOr(0, stdGeteuid) }
func Getgid() int  { return simOr(0, stdGetgid) }
func Getegid() int { return simOr(0, stdGetegid) }
func Getppid() int { return simOr(1, stdGetppid) }

// Umask leaves that of a simulated process as it is.
func Umask(mask int) int { return simOr(0o022, func() int { return stdUmask(mask) }) }

func simOr(simulated int, real func() int) int {
	if simGuest() != nil {
		return simulated
	}
	return real()
}
