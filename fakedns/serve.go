package fakedns

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"
	"time"
)

// tcpIdle is how long a TCP client may stay silent, or leave a reply unread.
const tcpIdle = 2 * time.Minute

// Serve starts to answer on the sockets and returns at once. Either may be nil,
// and it may be called again with more. The server owns them from here on: after
// [Server.Close] it closes them and returns [net.ErrClosed].
func (s *Server) Serve(udp net.PacketConn, tcp net.Listener) error {
	ok := true
	if udp != nil {
		ok = s.run(udp, func() error { return s.servePackets(udp) })
	}
	if tcp != nil {
		ok = s.run(tcp, func() error { return s.accept(tcp) }) && ok
	}
	if !ok {
		return net.ErrClosed
	}
	return nil
}

// Listen serves UDP and TCP on one real address, such as "127.0.0.1:0", and
// returns it with the port that it got.
func (s *Server) Listen(address string) (netip.AddrPort, error) {
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return netip.AddrPort{}, err
	}
	for attempt := 1; ; attempt++ {
		tcp, err := net.Listen("tcp", address)
		if err != nil {
			return netip.AddrPort{}, err
		}
		udp, err := net.ListenPacket("udp", tcp.Addr().String())
		if err == nil {
			return addrPort(tcp.Addr()), s.Serve(udp, tcp)
		}
		_ = tcp.Close()
		// A port that is free for TCP may be taken for UDP.
		if port != "0" && port != "" || attempt == 10 {
			return netip.AddrPort{}, err
		}
	}
}

// Close closes every socket and waits for the server's goroutines, so the
// functions in [Options] must not call it. It returns the error, if any, that
// had stopped a socket from serving.
func (s *Server) Close() error {
	s.mu.Lock()
	if !s.isClosed() {
		close(s.closed)
	}
	sockets := s.sockets
	s.sockets = nil
	err := s.err
	s.mu.Unlock()
	for _, socket := range sockets {
		_ = socket.Close()
	}
	s.running.Wait()
	return err
}

func (s *Server) isClosed() bool {
	select {
	case <-s.closed:
		return true
	default:
		return false
	}
}

// run starts the loop that owns a socket, unless the server is closed.
func (s *Server) run(socket io.Closer, loop func() error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isClosed() {
		_ = socket.Close()
		return false
	}
	// The pointer identifies the socket, whose own type may not be comparable.
	handle := &struct{ io.Closer }{socket}
	s.sockets = append(s.sockets, handle)
	s.running.Go(func() {
		err := loop()
		_ = socket.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sockets = slices.DeleteFunc(s.sockets, func(c io.Closer) bool { return c == handle })
		if s.err == nil && !s.isClosed() && !errors.Is(err, net.ErrClosed) {
			s.err = err
		}
	})
	return true
}

func (s *Server) servePackets(udp net.PacketConn) error {
	buf := make([]byte, 4096)
	for {
		n, from, err := udp.ReadFrom(buf)
		if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ECONNRESET) {
			continue // an earlier reply found its client gone
		}
		if err != nil {
			return err
		}
		s.handle(buf[:n], addrPort(from).Addr(), false, func(reply []byte) { _, _ = udp.WriteTo(reply, from) })
	}
}

func (s *Server) accept(tcp net.Listener) error {
	for {
		conn, err := tcp.Accept()
		switch {
		case errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE):
			time.Sleep(50 * time.Millisecond)
		case err != nil:
			return err
		default:
			s.run(conn, func() error {
				s.serveStream(conn)
				return nil
			})
		}
	}
}

// serveStream answers messages, each after its two-byte length, until the client leaves.
func (s *Server) serveStream(conn net.Conn) {
	var writing sync.Mutex
	send := func(reply []byte) {
		writing.Lock()
		defer writing.Unlock()
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
	}
	for {
		_ = conn.SetDeadline(time.Now().Add(tcpIdle))
		var size [2]byte
		if _, err := io.ReadFull(conn, size[:]); err != nil {
			return
		}
		wire := make([]byte, binary.BigEndian.Uint16(size[:]))
		if _, err := io.ReadFull(conn, wire); err != nil {
			return
		}
		s.handle(wire, addrPort(conn.RemoteAddr()).Addr(), true, send)
	}
}

// addrPort returns the zero value for an address that is not IP.
func addrPort(addr net.Addr) netip.AddrPort {
	if addr == nil {
		return netip.AddrPort{}
	}
	parsed, _ := netip.ParseAddrPort(addr.String())
	return netip.AddrPortFrom(parsed.Addr().Unmap().WithZone(""), parsed.Port())
}
