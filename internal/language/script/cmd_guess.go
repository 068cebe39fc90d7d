package script

import (
	"strings"

	"github.com/etcdsim/etcdsim/harness/world"
)

func guessCommand() command {
	return command{
		name: "guess", args: "TEXT...", keepsOutput: true, dashedArgs: true, place: alone,
		options: []option{{name: "host", value: "HOSTS", help: "It concerns only these hosts."}},
		summary: "Records what the scenario assumes about a real deployment, or leaves out of it.",
		detail: "It changes and checks nothing. The report of a failure lists the guesses that bear on it: " +
			"those that name a flag, path or address of the failure, those about a host in trouble, and those about no host. " +
			"`etcdsim import` writes such lines.",
		parse: func(p *parser) action {
			var hosts []string
			if p.has("host") {
				hosts = p.option("host").hosts()
			}
			text := strings.Join(p.verbatim(), " ")
			if strings.TrimSpace(text) == "" && !p.failed() {
				p.missing("TEXT")
			}
			return onHosts(hosts, func(w *world.World, hosts ...string) error { return w.Guess(text, hosts...) })
		},
	}
}
