package exec

import "os"

// simPath gives a process whose scenario sets no PATH the one that systemd would.
func simPath() string {
	if path, ok := os.LookupEnv("PATH"); ok {
		return path
	}
	return "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
}
