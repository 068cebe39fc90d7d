package simnet

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/nettest"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// A pair is the hosts a and b, with a listener on port 80 of b.
type pair struct {
	t        *testing.T
	net      *Network
	a, b     *Host
	onA, onB *Owner
	listener net.Listener
}

func newPair(t *testing.T) *pair {
	p := &pair{t: t, net: New(Config{
		Rand:      rand.New(rand.NewPCG(1, 2)),
		AfterFunc: time.AfterFunc,
		Tap:       func(_, _ netip.AddrPort, _ []byte) {},
	})}
	p.a, _ = p.net.AddHost("a", []netip.Addr{netip.MustParseAddr("10.0.0.1")})
	p.b, _ = p.net.AddHost("b", []netip.Addr{netip.MustParseAddr("10.0.0.2"), netip.MustParseAddr("10.0.0.3")})
	p.onA, p.onB = p.a.NewOwner(func() {}), p.b.NewOwner(func() {})
	var err error
	p.listener, err = p.onB.ListenTCP(netip.MustParseAddrPort("10.0.0.2:80"), false)
	p.want(err, nil)
	return p
}

func (p *pair) want(got, want error) {
	p.t.Helper()
	if !errors.Is(got, want) {
		p.t.Fatalf("got %v, want %v", got, want)
	}
}

func (p *pair) dial(addr string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return p.onA.DialTCP(ctx, netip.AddrPort{}, netip.MustParseAddrPort(addr))
}

func (p *pair) connect() (client, server net.Conn) {
	client, err := p.dial("10.0.0.2:80")
	p.want(err, nil)
	server, err = p.listener.Accept()
	p.want(err, nil)
	return client, server
}

func (p *pair) send(c net.Conn, text string) {
	p.t.Helper()
	_, err := io.WriteString(c, text)
	p.want(err, nil)
}

// receive reads text, or else ends in wantErr, within d.
func (p *pair) receive(c net.Conn, d time.Duration, text string, wantErr error) {
	p.t.Helper()
	p.want(c.SetReadDeadline(time.Now().Add(d)), nil)
	buf := make([]byte, max(len(text), 1))
	n, err := io.ReadFull(c, buf)
	if p.want(err, wantErr); string(buf[:n]) != text {
		p.t.Fatalf("got %q, want %q", buf[:n], text)
	}
}

func virtual(t *testing.T, name string, f func(*pair)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { f(newPair(t)) }) })
}

func TestConn(t *testing.T) {
	nettest.TestConn(t, func() (c1, c2 net.Conn, stop func(), err error) {
		c1, c2 = newPair(t).connect()
		return c1, c2, func() { c1.Close(); c2.Close() }, nil
	})
}

func TestConnecting(t *testing.T) {
	virtual(t, "addresses", func(p *pair) {
		for addr, want := range map[string]error{
			"10.0.0.2:81": syscall.ECONNREFUSED, "10.0.0.3:80": syscall.ECONNREFUSED, "127.0.0.1:80": syscall.ECONNREFUSED,
			"10.0.0.9:80": context.DeadlineExceeded, "[fd00::1]:80": syscall.ENETUNREACH,
		} {
			_, err := p.dial(addr)
			p.want(err, want)
		}
		for addr, want := range map[string]error{"[::]:80": syscall.EADDRINUSE, "10.0.0.3:80": nil, "10.0.0.1:81": syscall.EADDRNOTAVAIL, "[::]:81": nil} {
			_, err := p.onB.ListenTCP(netip.MustParseAddrPort(addr), false)
			p.want(err, want)
		}
		c, err := p.dial("10.0.0.3:81")
		if p.want(err, nil); c.LocalAddr().(*net.TCPAddr).IP.String() != "10.0.0.1" {
			p.t.Errorf("the source is %v", c.LocalAddr())
		}
	})
	virtual(t, "a listener that closes resets its backlog", func(p *pair) {
		c, err := p.dial("10.0.0.2:80")
		p.want(err, nil)
		p.want(p.listener.Close(), nil)
		p.receive(c, time.Second, "", syscall.ECONNRESET)
	})
}

func TestClosing(t *testing.T) {
	virtual(t, "half", func(p *pair) {
		client, server := p.connect()
		p.send(client, "last")
		p.want(client.(*Conn).CloseWrite(), nil)
		p.receive(server, time.Second, "last", nil)
		p.receive(server, time.Second, "", io.EOF)
		p.send(server, "reply")
		p.receive(client, time.Second, "reply", nil)
	})
	virtual(t, "unread data", func(p *pair) {
		client, _ := p.connect()
		p.send(client, "unread")
		p.onB.CloseAll()
		p.receive(client, time.Second, "", syscall.ECONNRESET)
	})
	virtual(t, "writing to the closed", func(p *pair) {
		client, server := p.connect()
		p.want(server.Close(), nil)
		p.send(client, "one")
		time.Sleep(time.Second)
		_, err := client.Write([]byte("two"))
		p.want(err, syscall.EPIPE)
	})
	virtual(t, "a full buffer", func(p *pair) {
		client, _ := p.connect()
		p.want(client.SetWriteDeadline(time.Now().Add(time.Second)), nil)
		n, err := client.Write(make([]byte, 3*bufferSize))
		if p.want(err, os.ErrDeadlineExceeded); n != bufferSize {
			p.t.Errorf("wrote %d bytes", n)
		}
	})
}

func TestFaults(t *testing.T) {
	virtual(t, "a partition holds data back", func(p *pair) {
		client, server := p.connect()
		p.net.SetLinks([]engine.Link{{From: "a", To: "b", Loss: 1}})
		p.send(client, "held")
		p.receive(server, 5*time.Second, "", os.ErrDeadlineExceeded)
		for range maxWindow + 1 {
			p.send(server, "x") // a window and a probe arrive, but no acknowledgement gets back
		}
		p.receive(client, time.Second, strings.Repeat("x", maxWindow+1), nil)
		p.send(server, "x")
		p.receive(client, time.Second, "", os.ErrDeadlineExceeded)
		p.net.SetLinks(nil)
		p.receive(server, 10*time.Second, "held", nil)
		p.receive(client, 10*time.Second, "x", nil)
	})
	virtual(t, "an endless partition", func(p *pair) {
		client, _ := p.connect()
		p.net.SetLinks([]engine.Link{{From: "a", To: "b", Loss: 1}})
		p.send(client, "lost")
		p.receive(client, time.Hour, "", syscall.ETIMEDOUT)
	})
	virtual(t, "reject on one port", func(p *pair) {
		client, server := p.connect()
		p.net.SetLinks([]engine.Link{{From: "a", To: "b", Port: 81, Loss: 1, Reject: true}})
		p.send(client, "x")
		p.receive(server, time.Second, "x", nil)
		p.net.SetLinks([]engine.Link{{From: "a", To: "b", Port: 80, Loss: 1, Reject: true}})
		p.send(client, "x")
		p.receive(client, time.Second, "", syscall.ECONNRESET)
		_, err := p.dial("10.0.0.2:80")
		p.want(err, syscall.ECONNREFUSED)
	})
	virtual(t, "keep-alive ends a connection that only one side lost", func(p *pair) {
		client, server := p.connect()
		p.keepAlive(client, 15, 15, 9)
		p.net.SetLinks([]engine.Link{{From: "b", To: "a", Loss: 1, Reject: true}})
		p.send(server, "x")
		p.net.SetLinks(nil)
		p.receive(client, time.Minute, "", syscall.ECONNRESET)
	})
	virtual(t, "lag keeps the order", func(p *pair) {
		client, server := p.connect()
		p.net.SetLinks([]engine.Link{{From: "a", To: "b", Delay: 2 * time.Second}})
		p.send(client, "slow")
		p.net.SetLinks(nil)
		p.send(client, "fast")
		p.receive(server, time.Second, "", os.ErrDeadlineExceeded)
		p.receive(server, 2*time.Second, "slowfast", nil)
	})
	virtual(t, "reset", func(p *pair) {
		client, server := p.connect()
		p.b.Reset(p.a)
		p.receive(client, time.Second, "", syscall.ECONNRESET)
		p.receive(server, time.Second, "", syscall.ECONNRESET)
	})
	virtual(t, "a dead host is silent until it is back", func(p *pair) {
		client, _ := p.connect()
		p.keepAlive(client, 15, 15, 9)
		p.b.PowerOff()
		p.onB.CloseAll()
		_, err := p.dial("10.0.0.2:80")
		p.want(err, context.DeadlineExceeded)
		p.receive(client, 20*time.Second, "", os.ErrDeadlineExceeded)
		p.b.PowerOn()
		p.receive(client, time.Minute, "", syscall.ECONNRESET)
	})
}

func TestDatagrams(t *testing.T) {
	virtual(t, "boundaries and refusal", func(p *pair) {
		addr := netip.MustParseAddrPort("10.0.0.2:53")
		server, err := p.onB.OpenUDP(addr, netip.AddrPort{}, false)
		p.want(err, nil)
		client, err := p.onA.OpenUDP(netip.AddrPort{}, addr, false)
		p.want(err, nil)
		p.send(client, "cut short")
		p.send(client, "two")
		p.receive(server, time.Second, "cut", nil)
		p.receive(server, time.Second, "two", nil)
		p.want(server.Close(), nil)
		p.send(client, "anyone?")
		p.receive(client, time.Second, "", syscall.ECONNREFUSED)
	})
}
