package script

import (
	"fmt"
	"slices"

	"github.com/etcdsim/etcdsim/internal/engine"
)

func factsCommand() command {
	return command{
		name: "facts", args: "[HOST [PATTERN]]", negatable: true, needs: feature{"facts", engine.Programs},
		summary: "Prints the lines that programs have written to `/dev/etcdsim/facts`.",
		detail:  "Each is `PROGRAM on HOST: TEXT`, oldest first. With PATTERN the output must match.",
		parse: func(p *parser) action {
			names, check := p.optional("HOST").hosts(), p.printing(p.optional("PATTERN").notHost())
			return func(s *step) error {
				hosts, err := s.resolve(names)
				if err != nil {
					return err
				}
				var lines []string
				for _, fact := range s.world.Facts() {
					if len(hosts) == 0 || slices.Contains(hosts, fact.Host) {
						lines = append(lines, fmt.Sprintf("%s on %s: %s", fact.Program, fact.Host, fact.Text))
					}
				}
				return check(s, lines)
			}
		},
	}
}
