package simnet

import "golang.org/x/sys/unix"

const (
	tcpKeepIdle    = unix.TCP_KEEPALIVE
	tcpUserTimeout = unix.TCP_RXT_CONNDROPTIME
)
