package script

import (
	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/traffic"
)

func loadCommands() []command {
	return []command{{
		name: "load start", place: alone,
		options: []option{
			{name: "kind", value: "KINDS", help: "Some of `kv`, `watch`, `lease`, `lock`, `auth` and `kubernetes`, with commas, or `all` for a mix that the seed picks. Needs `--engine sim`."},
			{name: "rate", value: "N", help: "With `-kind`: requests a second from all clients together, in place of 100."},
			{name: "on", value: "HOSTS", help: "With `-kind`: the hosts that run the clients, in place of the members' own."},
			{name: "for", value: "D", help: "With `-kind`: after this long, send nothing new until `load stop`."},
			{name: "plain", help: "With `-kind`: leave out odd and invalid arguments, nested transactions, and those that both read and write."},
		},
		summary: "Starts background clients.",
		detail: "Without `-kind`, three clients read, write and compare a few keys under `load/`, each time through a member that the seed picks, past every fault. " +
			"With it, real clients run on hosts, use keys that begin with `~`, and compact the whole store.",
		parse: parseLoadStart,
	}, {
		name: "load stop", asserts: true, place: alone,
		summary: "Ends the load, and checks all that it saw.",
		detail: "A bare load must be linearizable, and one with kinds must have had every guarantee kept. If no fault is in force and all members run, " +
			"the clients of such a load must first get all that they are owed. It fails if the load did too little to check anything.",
		parse: withWorld((*world.World).StopLoad),
	}}
}

func parseLoadStart(p *parser) action {
	if !p.has("kind") {
		if p.has("rate") || p.has("on") {
			p.problemf("-rate and -on are for a load with kinds; add one, such as -kind=kv")
		}
		if p.has("for") || p.has("plain") {
			p.problemf("-for and -plain are for a load with kinds; add one, such as -kind=kv")
		}
		return func(s *step) error { return s.world.StartLoad() }
	}
	p.needs(feature{"a load with kinds", engine.Functions})
	names := []string{string(traffic.All)}
	for _, kind := range traffic.Kinds() {
		names = append(names, string(kind))
	}
	opts, kinds := world.LoadOptions{Rate: p.option("rate").number(1, traffic.MaxRate)}, p.option("kind")
	opts.For, opts.Plain = p.option("for").duration(), p.has("plain")
	for _, name := range kinds.list() {
		opts.Kinds = append(opts.Kinds, world.LoadKind(kinds.part("the kind", name).oneOf(names...)))
	}
	if len(opts.Kinds) == 0 {
		kinds.wrong(either(names))
	}
	return onHosts(p.option("on").hosts(), func(w *world.World, hosts ...string) error {
		opts.On = hosts
		return w.StartLoadWith(opts)
	})
}
