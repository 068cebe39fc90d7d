package sim

import (
	"context"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// A guest is a process as the overlay sees it. Its methods run on the process's
// goroutines, in place of system calls.
type guest struct{ p *process }

func (g guest) Exit(code int)    { g.p.quit(engine.Exit{Code: code & 0xff}) }
func (g guest) Hostname() string { return g.p.host.name }
func (g guest) Getpid() int      { return g.p.pid }

func (g guest) Environ() []string { return slices.Clone(g.p.env) }
func (g guest) Clearenv()         { g.p.env = nil }

func (g guest) Getenv(key string) (string, bool) {
	for _, kv := range g.p.env {
		if k, v, _ := strings.Cut(kv, "="); k == key {
			return v, true
		}
	}
	return "", false
}

func (g guest) Setenv(key, value string) {
	g.Unsetenv(key)
	g.p.env = append(g.p.env, key+"="+value)
}

func (g guest) Unsetenv(key string) {
	g.p.env = slices.DeleteFunc(g.p.env, func(kv string) bool { return strings.HasPrefix(kv, key+"=") })
}

func (g guest) ReadStdin(b []byte) (n int, err error) {
	stdin := g.p.spec.Stdin
	if stdin == nil {
		return 0, io.EOF
	}
	g.p.host.engine.outside(func() { n, err = stdin.Read(b) })
	return n, err
}

func (g guest) Mapped(addr, size uintptr) {
	if g.p.mapped[addr] = size; size == 0 {
		delete(g.p.mapped, addr)
	}
}

func (g guest) DialTCP(ctx context.Context, local, remote netip.AddrPort) (net.Conn, error) {
	return g.p.sockets.DialTCP(ctx, local, remote)
}

func (g guest) ListenTCP(local netip.AddrPort, v6only bool) (net.Listener, error) {
	return g.p.sockets.ListenTCP(local, v6only)
}

func (g guest) OpenUDP(local, remote netip.AddrPort, v6only bool) (net.Conn, error) {
	return g.p.sockets.OpenUDP(local, remote, v6only)
}
