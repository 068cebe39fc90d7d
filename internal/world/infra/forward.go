package infra

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

const (
	// maxRelays bounds the connections of one forwarder, and so ends a loop of forwarders.
	maxRelays = 4096
	// targetPatience is how long a target may be silent while there is another to try.
	targetPatience = 2 * time.Second
)

// An Endpoint is a port of a host, or of an address.
type Endpoint struct {
	Host string // a host's name, or for a target also an IP address
	Port uint16
}

// ForwardOptions are those of world.Forward.
type ForwardOptions struct {
	Bind   netip.Addr
	First  bool
	Idle   time.Duration
	Silent bool
}

// A forwarder is a listener on a host that connects onward from there.
type forwarder struct {
	sv       *supervise.Supervisor
	host     *supervise.Host
	addr     netip.AddrPort
	listener engine.Listener

	mu      sync.Mutex
	opts    ForwardOptions
	targets []Endpoint
	turn    int
	refused time.Time // when it last said that no target takes a connection
	load    int       // connections that are open, or waiting for a target
	relays  []*relay
}

// Forward makes a forwarder, or gives one that exists new options and targets.
func (in *Infra) Forward(opts ForwardOptions, from Endpoint, targets []Endpoint) error {
	h, err := in.sv.Host(from.Host)
	if err != nil {
		return err
	}
	if err := in.checkForward(opts, h, from.Port, targets); err != nil {
		return err
	}
	addr := netip.AddrPortFrom(netip.IPv6Unspecified(), from.Port)
	if opts.Bind.IsValid() {
		addr = netip.AddrPortFrom(opts.Bind.Unmap(), from.Port)
	}
	in.sv.Emit(reports.Event{Kind: reports.KindForward, Host: h.Name, Text: fmt.Sprint("forwards port ", from.Port)})
	in.mu.Lock()
	defer in.mu.Unlock()
	if at := slices.IndexFunc(in.forwarders, func(f *forwarder) bool { return f.host == h && f.addr == addr }); at >= 0 {
		f := in.forwarders[at]
		f.mu.Lock()
		defer f.mu.Unlock()
		f.opts, f.targets, f.turn = opts, slices.Clone(targets), 0
		return nil
	}
	listener, err := h.Machine.Listen(addr)
	if errors.Is(err, syscall.EADDRINUSE) {
		return outcome.Badf("port %d of %s is in use; forward another port, or from another host", from.Port, h.Name)
	}
	if err != nil {
		return outcome.FromEngine(fmt.Sprintf("listening on port %d of %s", from.Port, h.Name), err)
	}
	f := &forwarder{sv: in.sv, host: h, addr: addr, listener: listener, opts: opts, targets: slices.Clone(targets)}
	in.forwarders = append(in.forwarders, f)
	go f.accept()
	return nil
}

func (in *Infra) checkForward(opts ForwardOptions, h *supervise.Host, port uint16, targets []Endpoint) error {
	isLocal := func(a netip.Addr) bool {
		return a.IsLoopback() || a.IsUnspecified() || slices.Contains(h.Addrs(), a.Unmap())
	}
	switch {
	case port == 0 || slices.ContainsFunc(targets, func(t Endpoint) bool { return t.Port == 0 }):
		return outcome.Badf("a forwarder needs ports from 1 to 65535")
	case len(targets) == 0:
		return outcome.Badf("a forwarder needs a target, such as n1:2379")
	case opts.Idle < 0:
		return outcome.Badf("the idle time is %v; want one above zero, or none", opts.Idle)
	case opts.Bind.IsValid() && !isLocal(opts.Bind):
		return outcome.Badf("%v is not an address of %s; bind one of its own, or none for all", opts.Bind, h.Name)
	}
	for _, target := range targets {
		to, err := target.resolve(in.sv)
		if err != nil {
			return err
		}
		takesAll := !opts.Bind.IsValid() || opts.Bind.IsUnspecified()
		if to.Port() == port && (takesAll && isLocal(to.Addr()) || to.Addr() == opts.Bind) {
			return outcome.Badf("port %d of %s would be forwarded to itself; name another host or port", port, h.Name)
		}
	}
	return nil
}

// resolve returns where the endpoint is now, as a host may move.
func (e Endpoint) resolve(sv *supervise.Supervisor) (netip.AddrPort, error) {
	if addr, err := netip.ParseAddr(e.Host); err == nil {
		return netip.AddrPortFrom(addr.Unmap().WithZone(""), e.Port), nil
	}
	h, err := sv.Host(e.Host)
	if err != nil {
		return netip.AddrPort{}, err
	}
	return netip.AddrPortFrom(h.Addrs()[0], e.Port), nil
}

func (f *forwarder) accept() {
	for {
		client, err := f.listener.Accept()
		if err != nil {
			return
		}
		f.mu.Lock()
		opts, targets := f.opts, slices.Concat(f.targets[f.turn:], f.targets[:f.turn])
		if !opts.First {
			f.turn = (f.turn + 1) % len(targets)
		}
		if f.load++; f.load > maxRelays {
			targets = nil
		}
		f.mu.Unlock()
		go f.serve(client, opts, targets)
	}
}

func (f *forwarder) serve(client engine.Conn, opts ForwardOptions, targets []Endpoint) {
	var r *relay
	if server := f.connect(targets); server == nil {
		f.noteRefusal(targets)
		reset(client)
	} else {
		r = &relay{client: client, server: server, idle: opts.Idle, silent: opts.Silent, last: time.Now()}
		r.swallows = sync.OnceFunc(func() { f.sv.Emit(reports.Event{Kind: reports.KindForgot, Host: f.host.Name}) })
		f.mu.Lock()
		f.relays = append(f.relays, r)
		f.mu.Unlock()
		r.run()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.load--
	f.relays = slices.DeleteFunc(f.relays, func(other *relay) bool { return other == r })
}

// noteRefusal makes an event at most once a second, as etcd dials far more often.
func (f *forwarder) noteRefusal(targets []Endpoint) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(targets) == 0 || time.Since(f.refused) < time.Second {
		return
	}
	f.refused = time.Now()
	var addrs []string
	for _, target := range targets {
		addrs = append(addrs, fmt.Sprint(target.Host, ":", target.Port))
	}
	f.sv.Emit(reports.Event{Kind: reports.KindNoTarget, Host: f.host.Name, Text: strings.Join(addrs, ", ")})
}

// connect returns a connection to the first target that takes one, or nil.
func (f *forwarder) connect(targets []Endpoint) engine.Conn {
	for i, target := range targets {
		ctx, cancel := f.sv.Context(), func() {}
		if i < len(targets)-1 {
			ctx, cancel = context.WithTimeout(ctx, targetPatience)
		}
		addr, _ := target.resolve(f.sv) // it was checked, and no host goes away
		server, err := f.host.Machine.Connect(ctx, addr)
		cancel()
		if err == nil {
			return server
		}
	}
	return nil
}

func (f *forwarder) open() []*relay {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.relays)
}

func (f *forwarder) close() {
	_ = f.listener.Close() // the world is ending
	for _, r := range f.open() {
		reset(r.client, r.server)
	}
}

// forget makes the forwarders of the hosts forget their open connections. It needs in.mu held.
func (in *Infra) forget(hosts []*supervise.Host) error {
	for _, h := range hosts {
		if !slices.ContainsFunc(in.forwarders, func(f *forwarder) bool { return f.host == h }) {
			return outcome.Badf("%s has no forwarder; make one with \"forward %[1]s:PORT TARGET:PORT\"", h.Name)
		}
	}
	for _, f := range in.forwarders {
		if slices.Contains(hosts, f.host) {
			for _, r := range f.open() {
				r.forget()
			}
		}
	}
	return nil
}

// Forwarding returns the hosts that have a forwarder, oldest first.
func (in *Infra) Forwarding() (hosts []string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, f := range in.forwarders {
		if !slices.Contains(hosts, f.host.Name) {
			hosts = append(hosts, f.host.Name)
		}
	}
	return hosts
}
