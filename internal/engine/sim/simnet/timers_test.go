package simnet

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/etcdsim/etcdsim/internal/engine"
)

func (p *pair) set(socket io.Closer, level, name, value int) {
	p.t.Helper()
	p.want(socket.(interface{ SetOption(_, _, _ int) error }).SetOption(level, name, value), nil)
}

func (p *pair) keepAlive(socket io.Closer, idle, interval, count int) {
	p.set(socket, unix.SOL_SOCKET, unix.SO_KEEPALIVE, 1)
	p.set(socket, unix.IPPROTO_TCP, tcpKeepIdle, idle)
	p.set(socket, unix.IPPROTO_TCP, unix.TCP_KEEPINTVL, interval)
	p.set(socket, unix.IPPROTO_TCP, unix.TCP_KEEPCNT, count)
}

func (p *pair) lose(share float64) {
	p.net.SetLinks([]engine.Link{{From: "a", To: "b", Loss: share}, {From: "b", To: "a", Loss: share}})
}

// endsAfter wants c to be silent for d, give or take a second, and then to fail with err.
func (p *pair) endsAfter(c net.Conn, d time.Duration, err error) {
	p.t.Helper()
	p.receive(c, d-time.Second, "", os.ErrDeadlineExceeded)
	p.receive(c, 2*time.Second, "", err)
}

func TestKeepAlive(t *testing.T) {
	virtual(t, "each socket has its own", func(p *pair) {
		client, server := p.connect()
		p.keepAlive(client, 30, 15, 9)
		p.lose(1)
		p.endsAfter(client, 165*time.Second, syscall.ETIMEDOUT)
		p.receive(server, 24*time.Hour, "", os.ErrDeadlineExceeded)
	})
	virtual(t, "a listener hands it on", func(p *pair) {
		p.keepAlive(p.listener, 10, 5, 2)
		_, server := p.connect()
		p.lose(1)
		p.endsAfter(server, 20*time.Second, syscall.ETIMEDOUT)
	})
	virtual(t, "an answer starts the count anew", func(p *pair) {
		client, _ := p.connect()
		p.keepAlive(client, 10, 10, 4)
		for range 5 {
			p.lose(1)
			p.receive(client, 25*time.Second, "", os.ErrDeadlineExceeded)
			p.lose(0)
			p.receive(client, 25*time.Second, "", os.ErrDeadlineExceeded)
		}
	})
	virtual(t, "traffic puts it off", func(p *pair) {
		client, server := p.connect()
		p.keepAlive(client, 30, 15, 9)
		time.Sleep(20 * time.Second)
		p.send(server, "x")
		p.receive(client, time.Second, "x", nil)
		p.b.PowerOff()
		p.b.PowerOn()
		p.endsAfter(client, 30*time.Second, syscall.ECONNRESET)
	})
	virtual(t, "the user's timeout replaces the count", func(p *pair) {
		client, _ := p.connect()
		p.keepAlive(client, 15, 15, 9)
		p.set(client, unix.IPPROTO_TCP, tcpUserTimeout, 20_000)
		p.lose(1)
		p.endsAfter(client, 30*time.Second, syscall.ETIMEDOUT)
	})
	virtual(t, "a bad value", func(p *pair) {
		client, _ := p.connect()
		p.want(client.(*Conn).SetOption(unix.IPPROTO_TCP, tcpKeepIdle, 0), syscall.EINVAL)
	})
}

func TestGivingUp(t *testing.T) {
	for name, c := range map[string]struct {
		userTimeout int
		after       time.Duration
	}{"by default": {0, 925 * time.Second}, "by the user's timeout": {10_000, 10 * time.Second}} {
		virtual(t, name, func(p *pair) {
			client, _ := p.connect()
			p.keepAlive(client, 15, 15, 9) // which rests while data waits
			p.set(client, unix.IPPROTO_TCP, tcpUserTimeout, c.userTimeout)
			p.lose(1)
			p.send(client, "x")
			p.endsAfter(client, c.after, syscall.ETIMEDOUT)
		})
	}
	virtual(t, "on a peer that does not read", func(p *pair) {
		client, _ := p.connect()
		p.set(client, unix.IPPROTO_TCP, tcpUserTimeout, 10_000)
		_, err := client.Write(make([]byte, 2*bufferSize))
		p.want(err, syscall.ETIMEDOUT)
	})
	virtual(t, "on a full buffer that the peer has forgotten", func(p *pair) {
		client, _ := p.connect()
		time.AfterFunc(time.Second, func() { p.b.PowerOff(); p.b.PowerOn() })
		_, err := client.Write(make([]byte, 2*bufferSize))
		p.want(err, syscall.ECONNRESET)
	})
	for _, c := range []struct {
		partition time.Duration
		text      string
		err       error
	}{{50 * time.Second, "x", nil}, {60 * time.Second, "", os.ErrDeadlineExceeded}} {
		virtual(t, "an orphan's last try is after 51s", func(p *pair) {
			client, server := p.connect()
			p.lose(1)
			p.send(client, "x")
			p.onA.CloseAll()
			time.Sleep(c.partition)
			p.lose(0)
			p.receive(server, time.Hour, c.text, c.err)
		})
	}
	virtual(t, "no lingering", func(p *pair) {
		client, server := p.connect()
		p.set(client, unix.SOL_SOCKET, unix.SO_LINGER, 0)
		p.want(client.Close(), nil)
		p.receive(server, time.Second, "", syscall.ECONNRESET)
	})
}

func TestRepair(t *testing.T) {
	const soon = 10 * time.Millisecond
	virtual(t, "a later segment shows the gap", func(p *pair) {
		client, server := p.connect()
		p.lose(1)
		p.send(client, "a")
		p.lose(0)
		p.send(client, "b")
		p.receive(server, soon, "ab", nil)
	})
	virtual(t, "a probe shows a lost tail", func(p *pair) {
		client, server := p.connect()
		p.lose(1)
		p.send(client, "a")
		p.send(client, "b")
		p.lose(0)
		p.receive(server, soon, "ab", nil)
	})
	virtual(t, "a lone segment waits", func(p *pair) {
		client, server := p.connect()
		p.lose(1)
		p.send(client, "a")
		p.lose(0)
		p.receive(server, minTimeout, "", os.ErrDeadlineExceeded)
		p.receive(server, soon, "a", nil)
	})
	virtual(t, "a repair that is lost waits", func(p *pair) {
		client, server := p.connect()
		p.lose(1)
		p.send(client, "a")
		p.lose(0)
		p.send(client, "b")
		p.lose(1)
		time.Sleep(soon)
		p.lose(0)
		p.send(client, "c")
		p.receive(server, minTimeout/2, "", os.ErrDeadlineExceeded)
		p.receive(server, minTimeout, "abc", nil)
	})
	virtual(t, "a lost acknowledgement holds nothing up", func(p *pair) {
		client, server := p.connect()
		for range 3 * maxWindow {
			p.net.SetLinks([]engine.Link{{From: "b", To: "a", Loss: 1}})
			p.send(client, "a")
			p.lose(0)
			p.send(client, "b")
			p.receive(server, time.Millisecond, "ab", nil)
		}
	})
	for seed := range uint64(20) {
		virtual(t, "every byte arrives once and in order", func(p *pair) {
			random := rand.New(rand.NewPCG(seed, 0))
			p.net.cfg.Rand = rand.New(rand.NewPCG(seed, 1))
			client, server := p.connect()
			p.lose(0.2)
			var sent []byte
			for range 300 {
				piece := bytes.Repeat([]byte{byte(random.Uint32())}, 1+random.IntN(500))
				sent = append(sent, piece...)
				p.send(client, string(piece))
				p.send(server, string(piece))
				time.Sleep(time.Duration(random.IntN(3)) * 30 * time.Millisecond)
			}
			p.want(client.(*Conn).CloseWrite(), nil)
			p.receive(client, time.Hour, string(sent), nil)
			p.receive(server, time.Hour, string(sent), nil)
			p.receive(server, time.Hour, "", io.EOF)
		})
	}
}
