package realengine

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/realengine/confine"
)

var errClosed = errors.New("the engine is closed")

type realEngine struct {
	config Config

	// mu guards what follows and the state of every host. It is never held
	// while waiting for a process's output, whose callback may take any lock.
	mu      sync.Mutex
	network *network
	hosts   map[string]*host
	servers []*port // those of ListenDNS
	links   []engine.Link
	closed  bool
}

// New makes the engine of this process, which must have been started under
// confine.Confine. A process can have only one.
func New(config Config) (engine.Engine, error) {
	if err := checkConfined(); err != nil {
		return nil, err
	}
	var err error
	if config.Dir, err = filepath.Abs(config.Dir); err != nil {
		return nil, err
	}
	// Some systems grant a user namespace but no rights in it, which shows here.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, confine.ExplainStart(fmt.Errorf("making mounts private: %w", err))
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return nil, confine.ExplainStart(fmt.Errorf("mounting /proc: %w", err))
	}
	if err := unix.Mount("tmpfs", pipeDir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return nil, confine.ExplainStart(fmt.Errorf("mounting a tmpfs: %w", err))
	}
	network, err := newNetwork()
	if err != nil {
		return nil, fmt.Errorf("%w: %w; the kernel needs bridge, veth and nf_tables (sudo modprobe -a bridge veth nf_tables)", confine.ErrUnavailable, err)
	}
	return &realEngine{config: config, network: network, hosts: map[string]*host{}}, nil
}

// checkConfined keeps a caller that is root from changing the machine's own
// mounts and network.
func checkConfined() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	inUse := slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 })
	if os.Getpid() != 1 || inUse {
		return errors.New("the real engine needs a process of its own, started under confine.Confine")
	}
	return nil
}

func (e *realEngine) Kind() engine.Kind { return engine.Real }

func (e *realEngine) Version() string {
	return cmp.Or(e.config.Version, e.config.Binaries[""].Version)
}

func (e *realEngine) Release(version string) string {
	return cmp.Or(e.config.Binaries[version].Version, version)
}

func (e *realEngine) IsOwn(version string) bool {
	binaries, offered := e.config.Binaries[version]
	return offered && binaries.Etcd == e.config.Binaries[""].Etcd
}

func (e *realEngine) AddHost(name string, addrs []netip.Addr) (engine.Host, error) {
	if !filepath.IsLocal(name) || name == "." || strings.Contains(name, "/") {
		return nil, fmt.Errorf("%q cannot be the name of a host", name)
	}
	h := &host{engine: e, name: name, root: filepath.Join(e.config.Dir, name), processes: map[*process]bool{}}
	if info, err := os.Lstat(h.root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("host %s has no root directory", name)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.hosts[name] != nil {
		return nil, fmt.Errorf("host %s exists already", name)
	}
	var err error
	if h.addrs, err = e.checkAddrs(addrs, nil); err != nil {
		return nil, err
	}
	if h.port, err = e.network.attach(h.addrs); err != nil {
		return nil, fmt.Errorf("adding host %s: %w", name, err)
	}
	e.hosts[name] = h
	return h, nil
}

// checkAddrs returns addrs in plain form, if owner may have them.
func (e *realEngine) checkAddrs(addrs []netip.Addr, owner *host) ([]netip.Addr, error) {
	if e.closed {
		return nil, errClosed
	}
	var plain []netip.Addr
	for _, addr := range addrs {
		addr = addr.Unmap()
		if !addr.IsGlobalUnicast() || addr.Zone() != "" {
			return nil, fmt.Errorf("a host cannot have the address %s; use one such as 10.0.0.11 or fd00::11", addr)
		}
		for _, h := range e.hosts {
			if h != owner && slices.Contains(h.addrs, addr) {
				return nil, fmt.Errorf("%s is the address of %s already", addr, h.name)
			}
		}
		if slices.ContainsFunc(e.servers, func(p *port) bool { return slices.Contains(p.addrs, addr) }) {
			return nil, fmt.Errorf("%s is the address of the DNS server already", addr)
		}
		if !slices.Contains(plain, addr) {
			plain = append(plain, addr)
		}
	}
	return plain, nil
}

func (e *realEngine) ListenDNS(addr netip.Addr) (net.PacketConn, net.Listener, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	addrs, err := e.checkAddrs([]netip.Addr{addr}, nil)
	if err != nil {
		return nil, nil, err
	}
	server, err := e.network.attach(addrs)
	if err != nil {
		return nil, nil, fmt.Errorf("adding the DNS server: %w", err)
	}
	var udp net.PacketConn
	var tcp net.Listener
	err = server.space.do(func() (err error) {
		address := netip.AddrPortFrom(addrs[0], 53).String()
		if udp, err = net.ListenPacket("udp", address); err != nil {
			return err
		}
		if tcp, err = net.Listen("tcp", address); err != nil {
			return errors.Join(err, udp.Close())
		}
		return nil
	})
	if err != nil {
		return nil, nil, errors.Join(err, server.detach())
	}
	e.servers = append(e.servers, server)
	return udp, tcp, nil
}

func (e *realEngine) SetLinks(links []engine.Link) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, link := range links {
		if link.Delay != 0 {
			return fmt.Errorf("delaying packets: %w", engine.ErrUnsupported)
		}
		if err := e.checkHosts(link.From, cmp.Or(link.To, link.From)); err != nil {
			return err
		}
	}
	if err := e.filter(links); err != nil {
		return err
	}
	e.links = slices.Clone(links)
	return nil
}

// filter puts links in force for the addresses that the hosts have now.
func (e *realEngine) filter(links []engine.Link) error {
	var rules []rule
	var told []netip.Addr
	for _, link := range links {
		if link.NoRoute {
			told = append(told, e.hosts[link.From].addrs...)
			continue
		}
		for _, from := range e.hosts[link.From].addrs {
			for _, to := range e.hosts[link.To].addrs {
				if from.Is4() == to.Is4() && (link.Loss > 0 || link.MTU > 0) {
					rules = append(rules, rule{from, to, link})
				}
			}
		}
	}
	if err := e.network.firewall.replace(rules, told); err != nil {
		return err
	}
	return errors.Join(e.network.setSearching(len(told) > 0), e.shape(links))
}

func (e *realEngine) checkHosts(names ...string) error {
	if e.closed {
		return errClosed
	}
	for _, name := range names {
		if e.hosts[name] == nil {
			return fmt.Errorf("there is no host %s", name)
		}
	}
	return nil
}

func (e *realEngine) ResetConnections(a, b string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.checkHosts(a, b); err != nil {
		return err
	}
	// Both ends, since a partition would swallow the reset that one sends. Both
	// lists come first, to spare a connection that replaces a reset one.
	var aborts []func() error
	for _, ends := range [][2]*host{{e.hosts[a], e.hosts[b]}, {e.hosts[b], e.hosts[a]}} {
		near, far := ends[0].port, ends[1].addrs
		if near == nil {
			continue
		}
		sockets, err := listSockets(near.space, connectedStates)
		if err != nil {
			return err
		}
		sockets = slices.DeleteFunc(sockets, func(s socket) bool { return !slices.Contains(far, s.remote().Addr()) })
		aborts = append(aborts, func() error { return abortSockets(near.space, sockets) })
	}
	for _, abort := range aborts {
		if err := abort(); err != nil {
			return err
		}
	}
	return nil
}

// Close leaves the namespaces to the kernel, which frees them with the process.
func (e *realEngine) Close() error {
	e.mu.Lock()
	e.closed = true
	var killed []*process
	for _, h := range e.hosts {
		killed = append(killed, h.killAll()...)
	}
	e.mu.Unlock()
	awaitAll(killed)
	return nil
}
