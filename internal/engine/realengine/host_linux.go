package realengine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

type host struct {
	engine     *realEngine
	name, root string

	// Guarded by engine.mu.
	addrs     []netip.Addr
	port      *port // nil while the power is off
	processes map[*process]bool
	listeners []*listener
	limits    engine.Limits
}

func (h *host) Start(spec engine.Spec) (engine.Process, error) {
	binary, err := h.engine.config.binary(spec)
	if err != nil {
		return nil, err
	}
	h.engine.mu.Lock()
	defer h.engine.mu.Unlock()
	if err := h.checkOn(); err != nil {
		return nil, err
	}
	request := launch{
		root: h.root, hostname: h.name, dir: spec.Dir,
		program: spec.Program, binary: binary, env: spec.Env, args: spec.Args,
		openFiles: cmp.Or(h.limits.OpenFiles, spec.OpenFiles),
	}
	var sockets []io.Closer
	if spec.Ready != nil {
		socket, variable, err := listenForReady(h.port.space, spec.Ready)
		if err != nil {
			return nil, err
		}
		sockets, request.env = append(sockets, socket), append([]string{variable}, spec.Env...)
	}
	p, err := startProcess(request, h.port.space, spec)
	if err != nil {
		closeAll(sockets)
		h.tidy()
		return nil, fmt.Errorf("starting %s on %s: %w", spec.Program, h.name, err)
	}
	h.processes[p] = true
	p.limitMemory(h.limits.Memory)
	go func() {
		p.run()
		closeAll(sockets)
		h.engine.mu.Lock()
		defer h.engine.mu.Unlock()
		delete(h.processes, p)
		h.tidy()
		close(p.done)
	}()
	return p, nil
}

// binary returns the file that spec runs, or "" for a tool.
func (c Config) binary(spec engine.Spec) (string, error) {
	binaries := c.Binaries[spec.Version]
	path, ofEtcd := map[string]string{
		engine.Etcd: binaries.Etcd, engine.Etcdctl: binaries.Etcdctl, engine.Etcdutl: binaries.Etcdutl,
	}[spec.Program]
	if ofEtcd && path == "" {
		return "", fmt.Errorf("this run has no %s for version %q", spec.Program, spec.Version)
	}
	return path, nil
}

// tidy removes the mount points that a process may need, once none does.
func (h *host) tidy() {
	if len(h.processes) > 0 {
		return
	}
	if work, err := os.OpenRoot(h.engine.config.Dir); err == nil {
		removeFixtures(work, h.name)
		_ = work.Close()
	}
}

func (h *host) checkOn() error {
	if h.engine.closed {
		return errClosed
	}
	if h.port == nil {
		return fmt.Errorf("%s is powered off", h.name)
	}
	return nil
}

func (h *host) Dial(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
	space, err := h.spaceFor(addr.Addr().Unmap())
	if err != nil {
		return nil, err
	}
	return space.dial(ctx, addr)
}

// spaceFor returns the host's network namespace, if addr is local to it.
func (h *host) spaceFor(addr netip.Addr) (namespace, error) {
	h.engine.mu.Lock()
	defer h.engine.mu.Unlock()
	if err := h.checkOn(); err != nil {
		return namespace{}, err
	}
	if !addr.IsLoopback() && !addr.IsUnspecified() && !slices.Contains(h.addrs, addr) {
		return namespace{}, fmt.Errorf("%s is not an address of %s", addr, h.name)
	}
	return h.port.space, nil
}

// PowerOff keeps every write, which is one legal outcome of a power loss. It
// discards the host's whole network stack, so that no socket of the old boot
// says goodbye after the next.
func (h *host) PowerOff(engine.Loss) (err error) {
	h.engine.mu.Lock()
	if h.port != nil {
		err = h.port.detach()
		h.port = nil
	}
	for _, l := range h.listeners {
		l.unbind()
	}
	killed := h.killAll()
	h.engine.mu.Unlock()
	awaitAll(killed)
	return err
}

// Settle has nothing to do, as no write is ever lost.
func (*host) Settle(string) {}

func (h *host) killAll() []*process {
	var killed []*process
	for p := range h.processes {
		p.Signal(engine.Kill)
		killed = append(killed, p)
	}
	return killed
}

func awaitAll(processes []*process) {
	for _, p := range processes {
		<-p.done
	}
}

func (h *host) PowerOn() (err error) {
	h.engine.mu.Lock()
	defer h.engine.mu.Unlock()
	if h.engine.closed {
		return errClosed
	}
	if h.port != nil {
		return nil
	}
	if h.port, err = h.engine.network.attach(h.addrs); err != nil {
		return err
	}
	for _, l := range h.listeners {
		if err := l.bind(); err != nil && !errors.Is(err, syscall.EADDRNOTAVAIL) { // the host may have moved
			return err
		}
	}
	return h.engine.shape(h.engine.links)
}

func (h *host) SetAddrs(addrs []netip.Addr) error {
	e := h.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	addrs, err := e.checkAddrs(addrs, h)
	if err != nil {
		return err
	}
	// Faults must cover an address before it carries a packet.
	h.addrs = slices.Concat(h.addrs, addrs)
	err = e.filter(e.links)
	h.addrs = addrs
	if err == nil && h.port != nil {
		err = h.port.setAddrs(addrs)
	}
	if err != nil {
		return err
	}
	return e.filter(e.links)
}

func (h *host) SetDisk(disk engine.Disk) error {
	if disk == (engine.Disk{}) {
		return nil
	}
	return fmt.Errorf("disk faults: %w", engine.ErrUnsupported)
}

func (h *host) StepClock(time.Duration) error {
	return fmt.Errorf("stepping a clock: %w", engine.ErrUnsupported)
}
