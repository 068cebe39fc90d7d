package sim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"path/filepath"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/simdisk"
	"github.com/etcdsim/etcdsim/internal/engine/sim/simnet"
)

type host struct {
	engine      *Engine
	name        string
	net         *simnet.Host
	probes      *simnet.Owner // the harness's own connections
	disk        *simdisk.Disk
	rand        *rand.Rand
	clockOffset int64
	limits      engine.Limits
	diskBusy    time.Time // until when a slow disk writes what it was given
	off         bool
	processes   []*process // those that are not done
	starts      map[string]int
	sharers     map[*simdisk.File]int // how many hold a file beside the first
	lastPID     int
}

// AddHost makes a machine that is powered on.
func (e *Engine) AddHost(name string, addrs []netip.Addr) (engine.Host, error) {
	if !filepath.IsLocal(name) || filepath.Base(name) != name || name == "." || e.hosts[name] != nil {
		return nil, fmt.Errorf("%q cannot name a new host", name)
	}
	stack, err := e.net.AddHost(name, addrs)
	if err != nil {
		return nil, err
	}
	h := &host{
		engine: e, name: name, net: stack, probes: stack.NewOwner(func() {}),
		disk: simdisk.New(name), rand: e.stream("disk " + name), starts: map[string]int{}, lastPID: 1000,
		sharers: map[*simdisk.File]int{}, clockOffset: e.dateOffset,
	}
	e.hosts[name], e.order = h, append(e.order, h)
	return h, nil
}

func (h *host) Dial(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
	c, err := h.probes.DialTCP(ctx, netip.AddrPort{}, addr)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Addr: net.TCPAddrFromAddrPort(addr), Err: err}
	}
	return c, nil
}

func (h *host) PowerOff(loss engine.Loss) error {
	h.off = true
	h.net.PowerOff()
	killAll(slices.Clone(h.processes))
	if seesEverySync {
		return h.disk.LosePower(loss, h.rand)
	}
	if loss.IsHarsh() {
		return fmt.Errorf("-loss=%s needs Linux: %w", loss, engine.ErrUnsupported)
	}
	return h.disk.LosePower(engine.LoseNothing, h.rand)
}

func (h *host) Settle(path string) { h.disk.Settle(path) }

func killAll(processes []*process) {
	for _, p := range processes {
		p.Signal(engine.Kill)
	}
	for _, p := range processes {
		<-p.done
	}
}

func (h *host) PowerOn() error {
	h.off = false
	h.net.PowerOn()
	return nil
}

func (h *host) SetAddrs(addrs []netip.Addr) error { return h.net.SetAddrs(addrs) }

func (h *host) SetDisk(disk engine.Disk) error {
	h.disk.Condition = disk
	return nil
}

func (h *host) StepClock(offset time.Duration) error {
	h.clockOffset += int64(offset)
	return nil
}

// around returns a duration between half of mean and one and a half times it.
func (h *host) around(mean time.Duration) time.Duration {
	return mean/2 + time.Duration(h.rand.Int64N(int64(mean)))
}
