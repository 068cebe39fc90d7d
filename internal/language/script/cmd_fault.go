package script

import (
	"math"
	"slices"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
)

func faultCommands() []command {
	disks := feature{"disk faults", engine.DiskFaults}
	return []command{{
		name: "net partition", args: "HOSTS HOSTS",
		options: []option{
			{name: "oneway", help: "Only what the first group sends to the second."},
			{name: "port", value: "N", help: "Only packets to this port."},
			{name: "reject", help: "Answer with resets in place of silence."},
			{name: "loss", value: "P", help: "Only this share of the packets, such as `0.3` or `30%`."},
		},
		summary: "Drops the traffic between two groups of hosts.",
		detail:  "The first group is the first word, and the second is all the rest. It acts on open connections too. Network faults add up until `net heal`.",
		parse: func(p *parser) action {
			oneWay, reject := p.has("oneway"), p.has("reject")
			port, loss := uint16(p.option("port").number(1, math.MaxUint16)), p.option("loss").share()
			return p.inject(func(from, to []string) faults.Fault {
				return faults.Partition{From: from, To: to, OneWay: oneWay, Port: port, Reject: reject, Loss: loss}
			}, p.next("HOSTS").hosts(), p.lastHosts())
		},
	}, {
		name: "net isolate", args: "HOSTS",
		summary: "Cuts each host from all others.",
		detail:  "DNS still answers.",
		parse:   withHostsFault(func(hosts []string) faults.Fault { return faults.Isolate{Hosts: hosts} }),
	}, {
		name: "net lag", args: "HOSTS HOSTS D", needs: feature{"network lag", engine.Lag},
		summary: "Delays what the first group sends to the second.",
		parse: func(p *parser) action {
			from, to, d := p.next("HOSTS").hosts(), p.next("HOSTS").hosts(), p.next("D").duration()
			return p.inject(func(from, to []string) faults.Fault { return faults.Lag{From: from, To: to, Delay: d} }, from, to)
		},
	}, {
		name: "net reset", args: "HOSTS HOSTS",
		summary: "Resets the open connections between two groups of hosts, once.",
		parse: func(p *parser) action {
			from, to := p.next("HOSTS").hosts(), p.lastHosts()
			return p.inject(func(from, to []string) faults.Fault { return faults.Reset{From: from, To: to} }, from, to)
		},
	}, {
		name:    "net heal",
		summary: "Ends every network fault.",
		detail:  "A packet that is under way keeps its lag, and holds up the rest of its connection.",
		parse:   withFault(faults.NetHeal{}),
	}, {
		name: "disk slow", args: "HOSTS D", needs: disks,
		summary: "Makes each sync take D.",
		parse: func(p *parser) action {
			hosts, d := p.next("HOSTS").hosts(), p.next("D").duration()
			return p.inject(func(hosts, _ []string) faults.Fault { return faults.DiskSlow{Hosts: hosts, Sync: d} }, hosts, nil)
		},
	}, {
		name: "disk full", args: "HOSTS", needs: disks,
		summary: "Fails every write, and every new file, with ENOSPC.",
		parse:   withHostsFault(func(hosts []string) faults.Fault { return faults.DiskFull{Hosts: hosts} }),
	}, {
		name: "disk error", args: "HOSTS", needs: disks,
		summary: "Fails writes and syncs with EIO.",
		parse:   withHostsFault(func(hosts []string) faults.Fault { return faults.DiskError{Hosts: hosts} }),
	}, {
		name: "disk heal", args: "HOSTS", needs: disks,
		summary: "Ends every fault of the hosts' disks.",
		detail:  "A slow sync that has begun takes its time.",
		parse:   withHostsFault(func(hosts []string) faults.Fault { return faults.DiskHeal{Hosts: hosts} }),
	}, {
		name: "heal", args: "LINE",
		summary: "Ends one fault, and leaves the others in force.",
		detail: "LINE is the fault's line as one word, spelled as the report shows it, such as `'net isolate n1'`. " +
			"If that fault is not in force, nothing happens. Chaos ends its own faults this way.",
		parse: func(p *parser) action {
			line := p.next("LINE").string()
			return p.inject(func(_, _ []string) faults.Fault { return faults.Heal{Line: line} }, nil, nil)
		},
	}, {
		name: "clock", args: "HOSTS OFFSET", needs: feature{"clock steps", engine.ClockSteps},
		summary: "Steps the wall clock by an offset such as +2h or -90s.",
		detail:  "Steps add up. Timers do not notice them.",
		parse: func(p *parser) action {
			hosts, offset := p.next("HOSTS").hosts(), p.next("OFFSET").offset()
			return p.inject(func(hosts, _ []string) faults.Fault { return faults.Clock{Hosts: hosts, Offset: offset} }, hosts, nil)
		},
	}}
}

// inject returns the action for a fault on up to two groups of hosts. The fault
// is built when it strikes, since only then is it known who the leader is.
func (p *parser) inject(build func(first, second []string) faults.Fault, first, second []string) action {
	// Two picked hosts look alike to vet.
	if !p.failed() && !slices.Contains(first, pickedHost) {
		p.check(build(first, second).Validate())
	}
	return func(s *step) error {
		hosts, err := s.resolve(slices.Concat(first, second))
		if err != nil {
			return err
		}
		return s.world.Inject(build(slices.Clip(hosts[:len(first)]), hosts[len(first):]))
	}
}

func withHostsFault(build func(hosts []string) faults.Fault) func(*parser) action {
	return func(p *parser) action {
		return p.inject(func(hosts, _ []string) faults.Fault { return build(hosts) }, p.lastHosts(), nil)
	}
}

func withFault(fault faults.Fault) func(*parser) action {
	return func(*parser) action { return func(s *step) error { return s.world.Inject(fault) } }
}
