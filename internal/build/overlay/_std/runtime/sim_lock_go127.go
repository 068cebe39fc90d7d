//go:build go1.27

package runtime

const simLockWeight = mutexMLocksDelta
