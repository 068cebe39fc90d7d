package etcdconf

import (
	"fmt"
	"strings"
)

// A Version is a release such as "v3.7.4" or "3.7.4", or else the path of a binary.
// What is no release is taken to be the newest.
type Version string

// IsRelease reports whether v names a release of etcd 3.
func (v Version) IsRelease() bool {
	_, ok := v.Minor()
	return ok
}

// Before reports whether v is a release before 3.minor.
func (v Version) Before(minor int) bool {
	got, ok := v.Minor()
	return ok && got < minor
}

// Minor returns the 7 of "v3.7.4", or 0 and false if v is no release.
func (v Version) Minor() (minor int, ok bool) {
	_, err := fmt.Sscanf(strings.TrimPrefix(string(v), "v"), "3.%d", &minor)
	return minor, err == nil
}

// HasLearners reports whether a member can be added as a learner.
func (v Version) HasLearners() bool { return !v.Before(4) }

// HasFlag reports whether the release takes a flag, named without dashes. It knows
// the flags that etcdsim itself may set, and says yes to any other.
func (v Version) HasFlag(flag string) bool {
	switch flag {
	case "snapshot-catchup-entries":
		return !v.Before(6)
	case "pre-vote", "backend-batch-interval", "backend-batch-limit",
		"auto-compaction-retention", "initial-election-tick-advance":
		return !v.Before(4)
	}
	return true
}

// RemovedIn returns the minor version of the first etcd 3 that no longer takes a flag, or 0.
func RemovedIn(flag string) int {
	switch {
	case flag == "ca-file" || flag == "peer-ca-file":
		return 4
	case flag == "debug" || flag == "log-output" || flag == "log-package-levels":
		return 5
	case flag == "enable-v2" || flag == "experimental-enable-v2v3" || flag == "proxy" ||
		strings.HasPrefix(flag, "proxy-"):
		return 6
	case strings.HasPrefix(flag, "experimental-"):
		return 7
	}
	return 0
}
