package script

import (
	"math"
	"net"
	"net/netip"
	"slices"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/harness/world"
)

func forwardCommands() []command {
	return []command{{
		name: "forward", args: "HOST:PORT TARGET:PORT...",
		options: []option{
			{name: "bind", value: "ADDR", help: "Listen only on this address of the host, such as 127.0.0.1."},
			{name: "first", help: "Send each connection to the first target that takes it, and not to the targets in turn."},
			{name: "idle", value: "D", help: "Forget a connection that has carried no data for this long. An end that then sends gets a reset."},
			{name: "silent", help: "Swallow what is sent on a forgotten connection, with no reset."},
		},
		summary: "Makes a host stand for NAT, a published port or a load balancer.",
		detail: "It takes TCP connections on HOST, and connects onward from HOST's address. TARGET is a host or an IP address. " +
			"A target that refuses, or is silent for 2 seconds, is passed over, and if none is left the client gets a reset. " +
			"It lasts across reboots of HOST. A second line for the same port replaces the options and targets for new connections.",
		parse: parseForward,
	}, {
		name: "net forget", args: "HOSTS",
		summary: "Makes the hosts' forwarders forget their open connections, once.",
		detail:  "As when a NAT table is flushed, neither end is told until it sends.",
		parse:   withHostsFault(func(hosts []string) faults.Fault { return faults.Forget{Hosts: hosts} }),
	}}
}

func parseForward(p *parser) action {
	opts := world.ForwardOptions{
		Bind: p.option("bind").addr(), First: p.has("first"), Idle: p.option("idle").duration(), Silent: p.has("silent"),
	}
	ends := []world.Endpoint{p.next("HOST:PORT").endpoint(false)}
	for _, v := range p.all("TARGET:PORT") {
		for _, item := range v.list() {
			ends = append(ends, v.part(v.label, item).endpoint(true))
		}
	}
	if len(ends) == 1 && !p.failed() {
		p.missing("TARGET:PORT")
	}
	return func(s *step) (err error) {
		ends := slices.Clone(ends)
		for i := range ends {
			if isAddr(ends[i].Host) {
				continue
			}
			if ends[i].Host, err = s.resolveOne(ends[i].Host); err != nil {
				return err
			}
		}
		return s.world.Forward(opts, ends[0], ends[1:]...)
	}
}

func isAddr(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

// endpoint is HOST:PORT, where HOST may be an address if orAddr is set.
func (v value) endpoint(orAddr bool) world.Endpoint {
	host, port, err := net.SplitHostPort(v.text)
	if err != nil {
		v.wrong("a host, a colon and a port, such as n1:2379")
		return world.Endpoint{}
	}
	if !orAddr || !isAddr(host) {
		host = v.part("the host", host).host()
	}
	return world.Endpoint{Host: host, Port: uint16(v.part("the port", port).number(1, math.MaxUint16))}
}
