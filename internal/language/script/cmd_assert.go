package script

import "github.com/etcdsim/etcdsim/harness/world"

func assertCommands() []command {
	return []command{{
		name: "healthy", args: "HOSTS", asserts: true, negatable: true,
		summary: "Checks that each member serves a linearizable read.",
		detail:  "It has 3 seconds to do so. A learner must have a leader, and serve a serializable one.",
		parse:   withEachHost((*world.World).Healthy),
	}, {
		name: "running", args: "HOSTS", asserts: true, negatable: true,
		options: []option{programOption()},
		summary: "Checks that etcd runs, and is not paused.",
		parse:   withEachHost((*world.World).Running),
	}, {
		name: "paused", args: "HOSTS", asserts: true, negatable: true,
		options: []option{programOption()},
		summary: "Checks that etcd is paused.",
		parse:   withEachHost((*world.World).Paused),
	}, {
		name: "leader", args: "HOST", asserts: true, negatable: true,
		summary: "Checks that the member holds itself to be the leader.",
		parse:   withHost((*world.World).Leader),
	}, {
		name: "exited", args: "HOSTS [PATTERN]", asserts: true, negatable: true,
		options: []option{programOption(), {name: "code", value: "N", help: "The exit code. That of a panic is 2."}},
		summary: "Checks that etcd's last finished run ended by itself.",
		detail: "PATTERN must match a line of that run. An automatic restart does not hide the run; `start` does. " +
			"A panic that it matches no longer fails the scenario.",
		parse: func(p *parser) action {
			var opts world.ExitOptions
			if code := p.option("code").number(0, 255); p.has("code") {
				opts.Code = &code
			}
			hosts := p.next("HOSTS").hosts()
			opts.Pattern = p.optional("PATTERN").notHost().pattern()
			return p.onEachHost(hosts, func(w *world.World, host string) error { return w.Exited(opts, host) })
		},
	}, {
		name: "logged", args: "HOSTS PATTERN", asserts: true, negatable: true,
		options: []option{programOption()},
		summary: "Checks that etcd's current or last run logged a matching line.",
		detail: "The pattern may match the raw line or any decoded field of it. A file in `--log-outputs` is read too. " +
			"Under `!` it fails if the line could have been missed, as with `--log-level=error`.",
		parse: func(p *parser) action {
			hosts, pattern := p.next("HOSTS").hosts(), p.next("PATTERN").notHost().pattern()
			return p.onEachHost(hosts, func(w *world.World, host string) error { return w.Logged(pattern, host) })
		},
	}, {
		name: "mark", args: "HOSTS", keepsOutput: true,
		options: []option{programOption()},
		summary: "Hides the lines so far from logged.",
		parse:   withHosts((*world.World).Mark),
	}, {
		name: "clusters", args: "N", asserts: true, negatable: true,
		summary: "Checks that the running members hold N different cluster IDs.",
		detail:  "They need not be ready.",
		parse: func(p *parser) action {
			n := p.next("N").number(0, maxHosts)
			return func(s *step) error { return s.world.Clusters(n) }
		},
	}}
}
