package script

import (
	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
)

func processCommands() []command {
	return []command{{
		name: "start", args: "HOSTS",
		options: []option{programOption()},
		summary: "Starts etcd unless it runs, and returns at once.",
		detail:  "It powers the host on if need be.",
		parse:   withHosts((*world.World).Start),
	}, {
		name: "shutdown", args: "HOSTS",
		options: []option{programOption()},
		summary: "Sends SIGTERM to etcd, if it runs, and waits for the exit.",
		detail:  "The host stays on. Like systemd, it wakes a paused etcd, and kills one that is still there after 90 seconds, or its unit's stop timeout.",
		parse:   withHosts((*world.World).Shutdown),
	}, {
		name: "crash", args: "HOSTS",
		options: []option{programOption()},
		summary: "Sends SIGKILL to etcd.",
		detail:  "The host closes its connections, and written data stays. It fails if there is no process.",
		parse:   withHosts((*world.World).Crash),
	}, {
		name: "poweroff", args: "HOSTS",
		options: []option{lossOption()},
		summary: "Cuts the power: the hosts fall silent.",
		detail:  "In the simulator, writes that were not synced are lost, kept or torn, as the seed decides.",
		parse: func(p *parser) action {
			loss := p.loss()
			return onHosts(p.lastHosts(), func(w *world.World, hosts ...string) error { return w.PowerOffLosing(loss, hosts...) })
		},
	}, {
		name: "poweron", args: "HOSTS",
		summary: "Powers the hosts on, if they are off.",
		detail:  "It starts the programs that `service` has named, but no etcd.",
		parse:   withHosts((*world.World).PowerOn),
	}, {
		name: "reboot", args: "HOSTS",
		options: []option{
			{name: "hard", help: "Use `poweroff` in place of `shutdown`."},
			lossOption(),
			{name: "down", value: "D", fallback: "5s", help: "How long the hosts are silent."},
		},
		summary: "Shuts the hosts down, keeps them silent for a while, and starts etcd again.",
		parse: func(p *parser) action {
			opts := world.RebootOptions{Hard: p.has("hard"), Down: p.option("down").delay(), Loss: p.loss()}
			if p.has("loss") && !opts.Hard {
				p.problemf("an orderly reboot loses nothing; add -hard, or leave out -loss")
			}
			return onHosts(p.lastHosts(), func(w *world.World, hosts ...string) error { return w.Reboot(opts, hosts...) })
		},
	}, {
		name: "pause", args: "HOSTS",
		options: []option{programOption()},
		summary: "Sends SIGSTOP to etcd.",
		detail:  "It fails if there is no process.",
		parse:   withHosts((*world.World).Pause),
	}, {
		name: "resume", args: "HOSTS",
		options: []option{programOption()},
		summary: "Sends SIGCONT to etcd.",
		detail:  "It fails if there is no process.",
		parse:   withHosts((*world.World).Resume),
	}, {
		name: "breakpoint", args: "HOST PATTERN",
		options: []option{programOption()},
		summary: "Pauses etcd the next time it logs a matching line.",
		detail:  "It returns at once; `eventually paused HOST` waits for the pause.",
		parse: func(p *parser) action {
			name, pattern := p.next("HOST").host(), p.next("PATTERN").notHost().pattern()
			return onHost(name, func(s *step, host string) error { return s.world.Breakpoint(host, pattern) })
		},
	}, {
		name: "wipe", args: "HOSTS", negatable: true,
		summary: "Deletes the data directory of a stopped member.",
		parse:   withEachHost((*world.World).Wipe),
	}}
}

func lossOption() option {
	return option{name: "loss", value: "KIND", help: "With `strict`, a power cut may also undo a new file, removal, " +
		"rename or length that was not synced. With `all`, it undoes everything that was not. Simulator only."}
}

func (p *parser) loss() world.Loss {
	if !p.has("loss") {
		return ""
	}
	p.needs(feature{"-loss", engine.DiskFaults})
	return world.Loss(p.option("loss").oneOf(string(world.LossStrict), string(world.LossAll)))
}
