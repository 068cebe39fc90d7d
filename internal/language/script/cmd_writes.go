package script

import "github.com/etcdsim/etcdsim/harness/world"

func writesCommands() []command {
	return []command{{
		name: "writes start", place: alone,
		summary: "Starts steady writes, to measure how long they stop.",
		detail: "Twice a second each running member is offered a new key under `etcdsim-writes/`, from its own host. " +
			"A member whose certificate for clients has expired is not, as no client could connect.",
		parse: withWorld((*world.World).StartWrites),
	}, {
		name: "writes stop", asserts: true, place: alone,
		options: []option{{name: "max-outage", value: "D", help: "Also fail if no member acknowledged a write for longer than this."}},
		summary: "Ends the writes, prints their longest outage, and checks that none is lost.",
		detail: "A write is lost if it was acknowledged and a member with a quorum lacks it. Without such a member, it is lost if it is on no disk. " +
			"It fails if no write was acknowledged. The end of the script implies it.",
		parse: func(p *parser) action {
			limit := p.option("max-outage").duration()
			return func(s *step) error {
				sum, err := s.world.StopWrites(limit)
				if err == nil {
					s.print(sum.String()+"\n", "")
				}
				return err
			}
		},
	}}
}
