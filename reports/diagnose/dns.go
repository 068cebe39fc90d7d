package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// A query is a question to the DNS server, with who asked it and when.
type query struct {
	*reports.Query
	host string
	at   time.Duration
}

func (q query) String() string {
	answer := q.Result
	if len(q.Answers) > 0 {
		answer = strings.Join(q.Answers, ", ")
	} else if q.Result == "NOERROR" {
		answer = "an empty answer"
	}
	return fmt.Sprintf("%s at %s asked for %s %s and got %s", q.host, history.Seconds(q.at), q.Type, q.Name, answer)
}

func (q query) forAddress() bool { return q.Type == "A" || q.Type == "AAAA" }

// about reports whether the query was for name, with or without a search suffix.
func (q query) about(name string) bool { return q.Name == name || strings.HasPrefix(q.Name, name+".") }

// A record is one that the zone holds at the end of the run.
type record struct{ name, kind, data string }

func (r record) String() string { return fmt.Sprintf("the zone has %s %s %s", r.name, r.kind, r.data) }

func (s *scene) readDNS() {
	for _, e := range s.events {
		switch {
		case e.Query != nil:
			s.queries = append(s.queries, query{e.Query, e.Host, e.At})
		case e.Kind == reports.KindRecord:
			s.zone = append(s.zone, parseRecord(e.Text))
		case e.Kind == reports.KindUnrecord:
			if i := slices.Index(s.zone, parseRecord(e.Text)); i >= 0 {
				s.zone = slices.Delete(s.zone, i, i+1)
			}
		}
	}
}

// parseRecord reads "NAME [TTL] [IN] TYPE DATA".
func parseRecord(text string) record {
	words := strings.Fields(text)
	for i := 1; i < len(words); i++ {
		if words[i] != "IN" && strings.Trim(words[i], "0123456789") != "" {
			return record{canonical(words[0]), words[i], strings.Join(words[i+1:], " ")}
		}
	}
	return record{}
}

// addresses returns those that the zone holds for a name.
func (s *scene) addresses(name string) []string {
	var addrs []string
	for _, r := range s.zone {
		if r.name == name && (r.kind == "A" || r.kind == "AAAA") {
			addrs = append(addrs, canonical(r.data))
		}
	}
	return addrs
}

// lastQuery returns the latest query that fits.
func (s *scene) lastQuery(fits func(query) bool) (query, bool) {
	for _, q := range slices.Backward(s.queries) {
		if fits(q) {
			return q, true
		}
	}
	return query{}, false
}

// lookup returns the query that decided a host's last try to resolve a name before a moment.
func (s *scene) lookup(host, name string, before time.Duration) (query, bool) {
	asked := func(q query) bool { return q.host == host && q.at <= before && q.forAddress() && q.about(name) }
	last, ok := s.lastQuery(asked)
	// One try is a burst of queries: both families, under each search suffix.
	for _, decisive := range []func(query) bool{
		func(q query) bool { return len(q.Answers) > 0 },
		func(q query) bool { return q.Type == "A" && q.Name == name },
	} {
		if q, found := s.lastQuery(func(q query) bool { return asked(q) && last.at-q.at < time.Second/4 && decisive(q) }); found {
			return q, true
		}
	}
	return last, ok
}

// unresolved explains a failed lookup, and reports false if the name has resolved since.
func (s *scene) unresolved(host, name string, evidence ...string) bool {
	q, asked := s.lookup(host, name, s.End)
	switch {
	case !asked:
		s.found.add(known("dns-failing"), evidence...)
	case len(q.Answers) > 0 && !s.faulty("dns"):
		return false
	case q.Spoiled || len(q.Answers) > 0:
		s.found.add(known("dns-failing"), append(evidence, q.String())...)
	default:
		s.found.add(known("dns-record-missing").saying(
			fmt.Sprintf("%s dials %s, but DNS has no address for that name.", host, name),
			advice("Publish an A or AAAA record for it, or dial an address. A client that has waited long may take a minute to notice."),
		), append(evidence, q.String())...)
	}
	return true
}

// lookedUp returns the name in a resolver's error.
func lookedUp(message string) string {
	_, rest, _ := strings.Cut(message, "lookup ")
	if i := strings.IndexAny(rest, " :"); i >= 0 {
		rest = rest[:i]
	}
	return canonical(rest)
}

// wrongAnswers finds a member's name that leads to another machine.
func (s *scene) wrongAnswers() {
	for _, owner := range s.members {
		name := owner.cfg.peerURL().host
		for _, asker := range s.members {
			if !slices.Contains(s.troubled, owner) && !slices.Contains(s.troubled, asker) {
				continue
			}
			// A wrong answer at the first start outlives its record, as a wrong ID.
			run, until := asker.run, s.End
			if first := asker.founding(); first != run && s.added(asker) != nil {
				run, until = first, first.To
			}
			q, ok := s.lookup(asker.Name, name, until)
			if !ok || q.at < run.From || len(q.Answers) == 0 || slices.ContainsFunc(q.Answers, owner.owns) {
				continue
			}
			addr, whose := q.Answers[len(q.Answers)-1], "no host"
			if s.relayAt(addr) != nil {
				continue
			}
			if h := s.hostAt(canonical(addr)); h != nil {
				whose = h.Name
			}
			const correct = advice("Correct the record.")
			var fix cure = correct
			if asker.hasData() && s.added(asker) != nil {
				fix = repair{first: correct + " A member that first started under the wrong answer keeps a wrong ID."}.of(asker)
			}
			s.found.add(cause{"dns-wrong-address", inZone,
				fmt.Sprintf("%s advertises the name %s, but DNS sent it to %s, which belongs to %s.", owner.Name, name, addr, whose),
				fix,
			}, q.String(), owner.Name+" is at "+strings.Join(owner.Addrs, ", "))
		}
	}
}
