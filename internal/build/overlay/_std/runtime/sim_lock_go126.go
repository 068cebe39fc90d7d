//go:build !go1.27

package runtime

// simLockWeight is what a held mutex adds to m.locks.
const simLockWeight = 1
