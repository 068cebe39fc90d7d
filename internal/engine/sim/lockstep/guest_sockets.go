//go:build etcdsim_world

package lockstep

import (
	"context"
	"io"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"
)

// A socket is a listener, a connection or a UDP socket that the stand-in holds.
type socket struct {
	g             *guest
	handle        int64
	local, remote net.Addr
	udp, closed   bool

	reading      sync.Mutex // held for a whole read or accept
	readDeadline time.Time
	asked        bool     // a request for the next arrival is open. It outlasts a deadline
	arrival      *Message // its reply, as far as that is unread
	changed      chan struct{}

	writing       sync.Mutex
	writeDeadline time.Time
	room          int64 // bytes that surely fit the buffer
	blocked       bool  // a write waits in the world
}

func (g *guest) adopt(reply Message, udp bool) (*socket, error) {
	if reply.Err != nil {
		return nil, reply.Err
	}
	s := &socket{g: g, handle: reply.Handle, udp: udp, room: reply.Ints[0], changed: make(chan struct{}, 1)}
	s.local, s.remote = s.parseAddr(reply.Words[0]), s.parseAddr(reply.Words[1])
	g.sockets[s.handle] = s
	return s, nil
}

func (s *socket) parseAddr(text string) net.Addr {
	switch addr, err := netip.ParseAddrPort(text); {
	case err != nil:
		return nil
	case s.udp:
		return net.UDPAddrFromAddrPort(addr)
	default:
		return net.TCPAddrFromAddrPort(addr)
	}
}

func opening(op Op, local, remote netip.AddrPort, v6only bool) Message {
	return Message{Op: op, Words: []string{local.String(), remote.String()}, Ints: [4]int64{Bit(v6only)}}
}

func (g *guest) DialTCP(ctx context.Context, local, remote netip.AddrPort) (net.Conn, error) {
	done := make(chan Message, 1)
	id := g.ask(opening(Dial, local, remote, false), func(reply Message) { done <- reply })
	select {
	case reply := <-done:
		return g.adopt(reply, false)
	case <-ctx.Done():
	}
	g.tell(Message{Op: CancelDial, Handle: id})
	if reply := <-done; reply.Err == nil {
		return g.adopt(reply, false)
	}
	return nil, ctx.Err()
}

func (g *guest) ListenTCP(local netip.AddrPort, v6only bool) (net.Listener, error) {
	return g.adopt(g.callAtOnce(opening(Listen, local, netip.AddrPort{}, v6only)), false)
}

func (g *guest) OpenUDP(local, remote netip.AddrPort, v6only bool) (net.Conn, error) {
	return g.adopt(g.callAtOnce(opening(OpenUDP, local, remote, v6only)), true)
}

func hasPassed(deadline time.Time) bool { return !deadline.IsZero() && time.Until(deadline) <= 0 }

// await returns once there is an arrival. It needs s.reading held.
func (s *socket) await(op Op) error {
	for {
		switch {
		case s.closed:
			return net.ErrClosed
		case hasPassed(s.readDeadline):
			return os.ErrDeadlineExceeded
		case s.arrival != nil:
			return nil
		case !s.asked:
			s.asked = true
			s.g.ask(Message{Op: op, Handle: s.handle}, s.arrive)
		}
		if s.readDeadline.IsZero() {
			<-s.changed
			continue
		}
		timer := time.NewTimer(time.Until(s.readDeadline))
		select {
		case <-s.changed:
			timer.Stop()
		case <-timer.C:
		}
	}
}

func (s *socket) arrive(reply Message) {
	s.asked, s.arrival = false, &reply
	if reply.Err != nil && reply.Err != io.EOF { //nolint:errorlint // it comes bare
		s.room = 0 // so that the next write hears of the reset too
	}
	if s.closed && reply.Err == nil && reply.Handle != 0 { // it was accepted for a listener that is gone
		s.g.tell(Message{Op: Close, Handle: reply.Handle})
	}
	s.wake()
}

func (s *socket) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *socket) Accept() (net.Conn, error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if err := s.await(Accept); err != nil {
		return nil, err
	}
	reply := *s.arrival
	s.arrival = nil
	if reply.Err != nil { // etcd tries again at once, and a loop that waits only for the world would hold its clock still
		time.Sleep(time.Millisecond)
	}
	return s.g.adopt(reply, false)
}

func (s *socket) Read(b []byte) (int, error) {
	if len(b) == 0 && !s.closed {
		return 0, nil
	}
	n, _, err := s.ReadFrom(b)
	return n, err
}

func (s *socket) ReadFrom(b []byte) (n int, from net.Addr, err error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if err := s.await(Receive); err != nil {
		return 0, nil, err
	}
	arrival := s.arrival
	n = copy(b, arrival.Data)
	if arrival.Data = arrival.Data[n:]; len(arrival.Data) == 0 || s.udp {
		s.arrival = nil
	}
	if len(arrival.Words) > 0 {
		from = s.parseAddr(arrival.Words[0])
	}
	return n, from, arrival.Err
}

func (s *socket) Write(b []byte) (int, error) { return s.write(b) }

func (s *socket) WriteTo(b []byte, to net.Addr) (int, error) { return s.write(b, to.String()) }

func (s *socket) write(b []byte, to ...string) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	m := Message{Op: Write, Handle: s.handle, Data: b, Words: to}
	switch {
	case s.closed:
		return 0, net.ErrClosed
	case hasPassed(s.writeDeadline):
		return 0, os.ErrDeadlineExceeded
	case s.udp:
		m = s.g.callAtOnce(m)
	case int64(len(b)) < s.room:
		m.Op, s.room = Send, s.room-int64(len(b))
		s.g.tell(m)
		return len(b), nil
	default:
		s.tellDeadline(s.writeDeadline)
		s.blocked = true
		m = s.g.call(m)
		s.blocked, s.room = false, m.Ints[1]
		s.tellDeadline(time.Time{})
	}
	return int(m.Ints[0]), m.Err
}

func (s *socket) tellDeadline(t time.Time) {
	s.g.tell(Message{Op: WriteDeadline, Handle: s.handle, Ints: [4]int64{Bit(!t.IsZero()), int64(time.Until(t))}})
}

func (s *socket) SetDeadline(t time.Time) error {
	_ = s.SetWriteDeadline(t) // it fails just as the other does
	return s.SetReadDeadline(t)
}

func (s *socket) SetReadDeadline(t time.Time) error {
	if s.closed {
		return net.ErrClosed
	}
	s.readDeadline = t
	s.wake()
	return nil
}

func (s *socket) SetWriteDeadline(t time.Time) error {
	if s.closed {
		return net.ErrClosed
	}
	s.writeDeadline = t
	if s.blocked {
		s.tellDeadline(t)
	}
	return nil
}

func (s *socket) SetOption(level, name, value int) error {
	s.g.tell(Message{Op: SetOption, Handle: s.handle, Ints: [4]int64{int64(level), int64(name), int64(value)}})
	return nil
}

func (s *socket) Option(level, name int) int {
	return int(s.g.callAtOnce(Message{Op: GetOption, Handle: s.handle, Ints: [4]int64{int64(level), int64(name)}}).Ints[0])
}

func (s *socket) Addr() net.Addr       { return s.local }
func (s *socket) LocalAddr() net.Addr  { return s.local }
func (s *socket) RemoteAddr() net.Addr { return s.remote }
func (s *socket) CloseRead() error     { return s.shut(CloseRead) }

func (s *socket) CloseWrite() error {
	s.room = 0
	return s.shut(CloseWrite)
}

func (s *socket) Close() error {
	err := s.shut(Close)
	if err == nil && s.arrival != nil && s.arrival.Handle != 0 { // accepted by the stand-in only
		s.g.tell(Message{Op: Close, Handle: s.arrival.Handle})
	}
	s.closed = true
	delete(s.g.sockets, s.handle)
	s.wake()
	return err
}

func (s *socket) shut(op Op) error {
	if s.closed {
		return net.ErrClosed
	}
	s.g.tell(Message{Op: op, Handle: s.handle})
	return nil
}
