package net

import "syscall"

func (fd *netFD) simReadFrom(p []byte, ip []byte, port *int) (int, error) {
	n, from, err := fd.sim.(PacketConn).ReadFrom(p)
	if err != nil {
		return n, err
	}
	addr := from.(*UDPAddr)
	full := addr.IP.To16()
	copy(ip, full[len(full)-len(ip):])
	*port = addr.Port
	return n, nil
}

func (fd *netFD) readFromInet4(p []byte, from *syscall.SockaddrInet4) (int, error) {
	return fd.simReadFrom(p, from.Addr[:], &from.Port)
}

func (fd *netFD) readFromInet6(p []byte, from *syscall.SockaddrInet6) (int, error) {
	return fd.simReadFrom(p, from.Addr[:], &from.Port)
}

func (fd *netFD) readMsgInet4(p, _ []byte, _ int, from *syscall.SockaddrInet4) (n, oobn, flags int, err error) {
	n, err = fd.readFromInet4(p, from)
	return n, 0, 0, err
}

func (fd *netFD) readMsgInet6(p, _ []byte, _ int, from *syscall.SockaddrInet6) (n, oobn, flags int, err error) {
	n, err = fd.readFromInet6(p, from)
	return n, 0, 0, err
}

func (fd *netFD) writeMsg(p, _ []byte, to syscall.Sockaddr) (n, oobn int, err error) {
	if to == nil {
		n, err = fd.Write(p)
	} else {
		n, err = fd.sim.(PacketConn).WriteTo(p, sockaddrToUDP(to))
	}
	return n, 0, err
}

func (fd *netFD) writeToInet4(p []byte, to *syscall.SockaddrInet4) (int, error) {
	return fd.sim.(PacketConn).WriteTo(p, sockaddrToUDP(to))
}

func (fd *netFD) writeToInet6(p []byte, to *syscall.SockaddrInet6) (int, error) {
	return fd.sim.(PacketConn).WriteTo(p, sockaddrToUDP(to))
}
