package sim

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
	"github.com/etcdsim/etcdsim/internal/engine/sim/simnet"
)

// The most that is read ahead of a guest.
const (
	streamAhead   = 16 << 10
	datagramAhead = 64 << 10
)

// A remoteSocket is one of three kinds.
type remoteSocket struct {
	io.Closer
	conn     *simnet.Conn
	listener *simnet.Listener
	packets  *simnet.PacketConn
	buffer   []byte
}

type hasOptions interface {
	SetOption(level, name, value int) error
	Option(level, name int) int
}

// opened is the reply that gives the guest a socket.
func (r *remote) opened(socket io.Closer, err error) lockstep.Message {
	if err != nil {
		return result(0, err)
	}
	s, m := &remoteSocket{Closer: socket}, lockstep.Message{Handle: r.newHandle(), Words: []string{"", ""}}
	switch socket := socket.(type) {
	case *simnet.Listener:
		s.listener, m.Words[0] = socket, socket.Addr().String()
	case *simnet.Conn:
		s.conn, m.Ints[0] = socket, int64(socket.Room())
	case *simnet.PacketConn:
		s.packets = socket
	}
	if conn, ok := socket.(net.Conn); ok {
		m.Words[0] = conn.LocalAddr().String()
		if remote := conn.RemoteAddr(); remote != nil {
			m.Words[1] = remote.String()
		}
	}
	r.sockets[m.Handle] = s
	return m
}

// addrOf returns the zero value for no address.
func addrOf(text string) netip.AddrPort {
	addr, _ := netip.ParseAddrPort(text)
	return addr
}

func (r *remote) serveSocket(m lockstep.Message) {
	switch s := r.sockets[m.Handle]; {
	case m.Op == lockstep.Dial:
		ctx, cancel := context.WithCancel(context.Background())
		r.dials[m.ID] = cancel
		r.later(m, func() lockstep.Message {
			defer delete(r.dials, m.ID)
			defer cancel()
			return r.opened(r.DialTCP(ctx, addrOf(m.Words[0]), addrOf(m.Words[1])))
		})
	case m.Op == lockstep.CancelDial:
		if cancel := r.dials[m.Handle]; cancel != nil {
			cancel()
		}
	case m.Op == lockstep.Listen:
		r.reply(m, r.opened(r.ListenTCP(addrOf(m.Words[0]), m.Ints[0] != 0)))
	case m.Op == lockstep.OpenUDP:
		r.reply(m, r.opened(r.OpenUDP(addrOf(m.Words[0]), addrOf(m.Words[1]), m.Ints[0] != 0)))
	case s != nil:
		r.useSocket(s, m)
	case m.ID != 0:
		r.reply(m, result(0, net.ErrClosed))
	}
}

// useSocket drops the errors of requests that have no reply: the guest knows which sockets are closed.
func (r *remote) useSocket(s *remoteSocket, m lockstep.Message) {
	options, _ := s.Closer.(hasOptions)
	switch m.Op {
	case lockstep.Accept:
		r.later(m, func() lockstep.Message { return r.opened(s.listener.Accept()) })
	case lockstep.Receive:
		r.later(m, s.receive)
	case lockstep.Send:
		if _, err := s.conn.Write(m.Data); err != nil {
			r.Queue(lockstep.Message{Op: lockstep.Spoiled, Handle: m.Handle})
		}
	case lockstep.Write:
		r.write(s, m)
	case lockstep.WriteDeadline:
		var deadline time.Time
		if m.Ints[0] != 0 {
			deadline = time.Now().Add(time.Duration(m.Ints[1]))
		}
		_ = s.conn.SetWriteDeadline(deadline)
	case lockstep.SetOption:
		if options != nil {
			_ = options.SetOption(int(m.Ints[0]), int(m.Ints[1]), int(m.Ints[2]))
		}
	case lockstep.GetOption:
		value := 0
		if options != nil {
			value = options.Option(int(m.Ints[0]), int(m.Ints[1]))
		}
		r.reply(m, result(value, nil))
	case lockstep.CloseRead:
		_ = s.conn.CloseRead()
	case lockstep.CloseWrite:
		_ = s.conn.CloseWrite()
	case lockstep.Close:
		_ = s.Close()
		delete(r.sockets, m.Handle)
	default:
		panic("a guest sent an unknown request")
	}
}

func (s *remoteSocket) receive() lockstep.Message {
	if s.conn != nil {
		if s.buffer == nil {
			s.buffer = make([]byte, streamAhead)
		}
		n, err := s.conn.Read(s.buffer)
		return lockstep.Message{Data: s.buffer[:n], Err: err}
	}
	b := make([]byte, datagramAhead)
	n, from, err := s.packets.ReadFrom(b)
	if err != nil {
		return result(0, err)
	}
	return lockstep.Message{Data: b[:n], Words: []string{from.String()}}
}

func (r *remote) write(s *remoteSocket, m lockstep.Message) {
	switch {
	case s.conn != nil:
		data := bytes.Clone(m.Data)
		r.later(m, func() lockstep.Message {
			n, err := s.conn.Write(data)
			return lockstep.Message{Ints: [4]int64{int64(n), int64(s.conn.Room())}, Err: err}
		})
	case len(m.Words) > 0:
		r.reply(m, result(s.packets.WriteTo(m.Data, net.UDPAddrFromAddrPort(addrOf(m.Words[0])))))
	default:
		r.reply(m, result(s.packets.Write(m.Data)))
	}
}
