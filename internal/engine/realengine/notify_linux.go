package realengine

import (
	"crypto/rand"
	"fmt"
	"net"
	"slices"
	"strings"
)

// listenForReady opens systemd's notification socket for one process, and calls ready
// when the process reports READY=1 there. The socket is abstract, so it belongs to the
// host's network namespace and leaves no file. The caller must close it.
func listenForReady(space namespace, ready func()) (socket *net.UnixConn, variable string, err error) {
	addr := &net.UnixAddr{Net: "unixgram", Name: "@notify/" + rand.Text()}
	err = space.do(func() (err error) {
		socket, err = net.ListenUnixgram(addr.Net, addr)
		return err
	})
	if err != nil {
		return nil, "", fmt.Errorf("opening the socket for etcd's notice that it is ready: %w", err)
	}
	go func() {
		message := make([]byte, 4096)
		for {
			n, err := socket.Read(message)
			if err != nil {
				return
			}
			if slices.Contains(strings.Split(string(message[:n]), "\n"), "READY=1") {
				ready()
			}
		}
	}()
	return socket, "NOTIFY_SOCKET=" + addr.Name, nil
}
