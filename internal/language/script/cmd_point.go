package script

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
)

const maxHit = 1_000_000_000

func hitOption() option {
	return option{name: "hit", value: "N", help: "Wait until one process reaches the point for the Nth time from now."}
}

func pointCommands() []command {
	return []command{{
		name: "stall", args: "HOST D", keepsOutput: true, needs: feature{"stall", engine.Points},
		options: []option{
			{name: "at", value: "POINT", required: true, help: "A failpoint's name, a function, or a file and line. `etcdsim points` lists them."},
			hitOption(),
			{name: "for", value: "D", help: "Also stall every later hit, for this long after the first."},
			{name: "then", value: "FATE", help: "At the end of the stall, `crash` the process or `poweroff` its host."},
			lossOption(),
			{name: "down", value: "D", help: "Start it again this long after its fate."},
			programOption(),
		},
		summary: "Holds the next goroutine of etcd that reaches a point for D, and returns at once.",
		detail: "The other goroutines go on; with `0s` they only go first. A point of the client holds any program on the host. " +
			"`settle` waits for the stall, and fails if it never fired.",
		parse: parseStall,
	}, {
		name: "unstall", keepsOutput: true,
		summary: "Ends every stall.",
		detail:  "Goroutines that are held go on, and meet no fate. A stall that has not fired is no failure.",
		parse:   func(*parser) action { return unstall },
	}}
}

// point reads -at and -hit.
func (p *parser) point() world.Point {
	if p.has("hit") && !p.has("at") {
		p.problemf("-hit counts the hits of a point; name one with -at=POINT")
	}
	return world.Point{Name: p.option("at").string(), Hit: p.option("hit").number(1, maxHit)}
}

func parseStall(p *parser) action {
	at := p.point()
	opts := world.StallOptions{
		For: p.option("for").duration(), Down: p.option("down").duration(), Loss: p.loss(),
		Then: world.Fate(p.option("then").oneOf(string(world.ThenCrash), string(world.ThenPowerOff))),
	}
	if p.has("down") && !p.has("then") {
		p.problemf("-down is the time after a fate; add -then=crash or -then=poweroff")
	}
	if p.has("loss") && opts.Then != world.ThenPowerOff {
		p.problemf("only a loss of power loses anything; add -then=poweroff")
	}
	if p.has("for") && p.has("then") {
		p.problemf("a stall that kills its process cannot repeat; drop -for or -then")
	}
	name, d := p.next("HOST").host(), p.next("D").delay()
	return onHost(name, func(s *step, host string) error {
		entry, opts := &scheduled{line: s.line, stall: true}, opts
		opts.Fired = func() { s.locked(func() { entry.fired = true }) }
		s.locked(func() { s.scheduled = append(s.scheduled, entry) })
		return s.world.Stall(host, at, d, opts)
	})
}

func unstall(s *step) error {
	s.locked(func() {
		s.scheduled = slices.DeleteFunc(s.scheduled, func(entry *scheduled) bool { return entry.stall })
	})
	s.world.Unstall()
	return nil
}

func parseWhenAt(p *parser, name string, within time.Duration) action {
	p.needs(feature{"when -at", engine.Points})
	if p.has("sync") {
		p.problemf("it waits for one thing; drop -sync or -at")
	}
	at, later := p.point(), p.concurrent()
	return onHost(name, func(s *step, host string) error {
		label, f := later(s)
		return s.world.WhenAt(within, host, at, label, f)
	})
}
