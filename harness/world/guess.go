package world

import (
	"strings"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// Guess records something that the scenario assumes about a real deployment, or leaves
// out of it. It concerns the hosts, or all if there are none. It changes and checks
// nothing, but the report of a failure lists the guesses that bear on it.
func (w *World) Guess(text string, hosts ...string) error {
	if strings.TrimSpace(text) == "" {
		return outcome.Badf("a guess needs a text that says what is assumed")
	}
	if _, err := w.hosts.HostsNamed(hosts); err != nil {
		return err
	}
	if len(hosts) == 0 {
		hosts = []string{""}
	}
	for _, host := range hosts {
		w.hosts.Emit(reports.Event{Kind: reports.KindGuess, Host: host, Text: text})
	}
	return nil
}
