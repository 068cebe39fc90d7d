package simnet

import "golang.org/x/sys/unix"

const (
	tcpKeepIdle    = unix.TCP_KEEPIDLE
	tcpUserTimeout = unix.TCP_USER_TIMEOUT
)
