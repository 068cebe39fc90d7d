package sim

import (
	"context"
	"net"
	"net/netip"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
)

// A guest is a process as the overlay sees it. Its methods run on the process's
// goroutines, in place of system calls.
type guest struct {
	p *process
	*lockstep.Env
}

func (p *process) guest() guest { return guest{p, &p.env} }

func (g guest) Exit(code int)    { g.p.quit(engine.Exit{Code: code & 0xff}) }
func (g guest) Hostname() string { return g.p.host.name }
func (g guest) Getpid() int      { return g.p.pid }

func (g guest) Executable() string { return lockstep.ProgramDir + "/" + g.p.spec.Program }

// Refused tells of the call unless it is etcd's, which copes.
func (g guest) Refused() {
	if engine.OfEtcd(g.p.spec.Program) {
		return
	}
	if line := g.p.refusals.Note(); line != "" {
		g.p.printError(line)
	}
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
