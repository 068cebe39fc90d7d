package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// founding returns the run that made the member's data, or failed to. Only that
// run reads the --initial flags and SRV records.
func (m *member) founding() *history.Run {
	for _, r := range slices.Backward(m.Runs) {
		if r.Program == history.Etcd && r.From <= m.run.From && !r.Start.HasData {
			return r
		}
	}
	return m.run
}

// discovered returns what the member was told of an SRV set as it was founded.
func (s *scene) discovered(m *member, set string) (query, bool) {
	from := m.founding().From
	return s.lastQuery(func(q query) bool { return q.host == m.Name && q.at >= from && q.Type == "SRV" && q.Name == set })
}

// target returns the host and port of an SRV record's data.
func target(data string) (host, port string) {
	if words := strings.Fields(data); len(words) == 4 {
		return canonical(words[3]), words[2]
	}
	return "", ""
}

// srvScheme finds members that were given the SRV set of a scheme that they do not speak.
func (s *scene) srvScheme() {
	for _, m := range s.troubled {
		cfg := configOf(m.founding())
		own, other := cfg.peerURL().scheme, "https"
		if own == "https" {
			other = "http"
		}
		q, _ := s.discovered(m, cfg.service(other))
		if q.Query == nil || len(q.Answers) == 0 || !s.blamesScheme(m, q, own) {
			continue
		}
		label, right := strings.TrimSuffix(q.Name, "."+cfg.domain()), strings.TrimSuffix(cfg.service(own), "."+cfg.domain())
		s.found.add(known("srv-wrong-scheme").saying(
			fmt.Sprintf("The zone has %s records, but these members advertise %s.", label, own),
			repair{first: advice(fmt.Sprintf("Remove the %s records and publish only %s.", label, right)), need: oneCluster, unfit: only([]*member{m}, (*member).hasData)},
		), q.String(), m.flag("initial-advertise-peer-urls"))
	}
}

// blamesScheme reports whether a set of the other scheme lists a member that speaks own.
// A set that lists only members which do speak the other scheme is a mixed cluster.
func (s *scene) blamesScheme(m *member, q query, own string) bool {
	if died(m.run) && m.run.Ready {
		return false
	}
	return slices.ContainsFunc(q.Answers, func(data string) bool {
		host, _ := target(data)
		h := s.hostAt(host)
		i := slices.IndexFunc(s.members, func(peer *member) bool { return peer.Host == h })
		return i < 0 || s.members[i].cfg.peerURL().scheme == own
	})
}

// srvExit explains why discovery did not lead a member to itself.
func (s *scene) srvExit(m *member, said string) {
	own := m.cfg.peerURL()
	set := m.cfg.service(own.scheme)
	q, asked := s.discovered(m, set)
	switch {
	case s.found.has("srv-wrong-scheme"):
		s.found.add(known("srv-wrong-scheme"), said)
		return
	case !asked && s.unresolved(m.Name, own.host, said):
		return // etcd resolves its own name before it asks for the set
	case !asked:
		s.found.add(known("srv-missing"), said)
		return
	case q.Spoiled:
		s.found.add(known("dns-failing"), q.String(), said)
		return
	case len(q.Answers) == 0:
		s.srvAbsent(set, q.String(), said)
		return
	}
	for _, data := range q.Answers {
		host, port := target(data)
		answer, ok := s.lookup(m.Name, host, m.run.To)
		switch {
		case !ok:
		case port != own.port && slices.ContainsFunc(answer.Answers, m.owns):
			s.found.add(cause{"srv-wrong-port", inZone,
				fmt.Sprintf("The SRV record for %s has port %s, but the member advertises port %s.", host, port, own.port),
				advice("Give the records of " + set + " the peer port."),
			}, q.String(), m.flag("initial-advertise-peer-urls"), said)
			return
		case len(answer.Answers) == 0 && strings.HasPrefix(host+".", strings.ToLower(m.Name)+"."):
			s.unresolved(m.Name, host, said)
			return
		}
	}
	s.found.add(known("srv-not-listed").saying(
		fmt.Sprintf("No record of %s leads to %s, which %s advertises.", set, own.raw, m.Name),
		advice("Add an SRV record whose target resolves, on that host, to the advertised address, or correct --initial-advertise-peer-urls."),
	), q.String(), m.flag("initial-advertise-peer-urls"), said)
}

// srvAbsent explains a set that does not exist, by a near miss in the zone if there is one.
func (s *scene) srvAbsent(set string, evidence ...string) {
	role := "server"
	if strings.HasPrefix(set, "_etcd-client") {
		role = "client"
	}
	for _, r := range s.zone {
		if r.kind == "SRV" && r.name != set && strings.Contains(r.name, role) {
			s.found.add(cause{"srv-wrong-name", inZone,
				fmt.Sprintf("Discovery asks for %s, but the zone has the records under %s.", set, r.name),
				advice("Rename the records, or correct --discovery-srv and --discovery-srv-name."),
			}, append([]string{r.String()}, evidence...)...)
			return
		}
	}
	s.found.add(known("srv-missing").saying(
		fmt.Sprintf("The zone has no SRV records for %s.", set),
		advice("Publish one for each member, or correct --discovery-srv."),
	), evidence...)
}

// srvSplit reports whether two members discovered different sets of peers.
func (s *scene) srvSplit(a, b *member) bool {
	var sets [2][]string
	var evidence []string
	for i, m := range []*member{a, b} {
		cfg := configOf(m.founding())
		q, ok := s.discovered(m, cfg.service(cfg.peerURL().scheme))
		if !ok {
			return false
		}
		for _, e := range m.founding().Lines {
			if _, url, ok := strings.Cut(e.Get("node"), "="); ok && strings.HasPrefix(e.Msg, "got bootstrap from DNS") {
				sets[i] = append(sets[i], url)
			}
		}
		slices.Sort(sets[i])
		evidence = append(evidence, fmt.Sprintf("%s at %s discovered %s", m.Name, history.Seconds(q.at), enumerate(sets[i])))
	}
	if slices.Equal(sets[0], sets[1]) {
		return false
	}
	s.found.add(cause{"srv-partial", inZone,
		"The members discovered different sets of peers, so they founded different clusters: an SRV record, or the address of its target, was missing when the first ones started.",
		repair{first: advice("Publish every record before any member starts."), need: oneCluster},
	}, evidence...)
	return true
}
