package diagnose

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// A request is the last thing that the last step asked of the cluster.
type request struct {
	host  string // where it ran; empty if the events do not say
	from  time.Duration
	lines []history.Entry // its errors
}

// lastRequest returns the errors of the last step. What an earlier step or an
// earlier try complained of was expected, or has passed.
func (s *scene) lastRequest() request {
	var r request
	var command string
	for _, e := range s.events {
		switch {
		case e.Kind == reports.KindStep:
			r, command = request{from: e.At}, commandOf(e.Text)
		case e.Kind == reports.KindOutput && slices.Contains([]string{"client", "member", "join", "fill"}, command):
			// An assertion's output may quote any pattern, but theirs is etcd's answer.
			r.lines = append(r.lines, history.Entry{At: e.At, Line: etcdlog.Line{Level: etcdlog.Error, Msg: strings.TrimSpace(e.Text)}})
			if command == "client" {
				r.host = s.clientHost()
			}
		case command != "on" || e.Program == history.Etcd:
		case e.Kind == reports.KindStart && (e.Start == nil || !e.Start.Service):
			r.host, r.lines = e.Host, nil
		case e.Kind == reports.KindExit && e.Host == r.host && e.Exit != nil && e.Exit.Code == 0:
			r.lines = nil
		case e.Kind == reports.KindLog && e.Host == r.host:
			if line := etcdlog.Parse(e.Text); line.Level >= etcdlog.Warn || line.Level == etcdlog.Plain {
				r.lines = append(r.lines, history.Entry{At: e.At, Line: line})
			}
		}
	}
	return r
}

// commandOf returns the command of a step, without those that wrap it.
func commandOf(step string) string {
	for word := range strings.FieldsSeq(step) {
		if word != "eventually" && word != "always" && word != "try" && !strings.ContainsAny(word[:1], "[!-") {
			return word
		}
	}
	return ""
}

// clientHost returns the host of the long-lived clients, or "" if there are several.
func (s *scene) clientHost() string {
	hosts := slices.DeleteFunc(slices.Clone(s.Hosts), func(h *history.Host) bool { return h.Last("client") == nil })
	if len(hosts) != 1 {
		return ""
	}
	return hosts[0].Name
}

// client explains a last step that failed although the members may be well.
func (s *scene) client() {
	r := s.lastRequest()
	if len(r.lines) == 0 {
		return
	}
	who, before := "the client", len(s.found)
	if r.host != "" {
		who += " on " + r.host
	}
	for _, e := range r.lines {
		if sg := signOf(e.Line); sg != nil {
			s.clientSign(r, sg, quote(who, e), e.Brief())
		}
	}
	last := r.lines[len(r.lines)-1]
	if len(s.found) > before {
		return
	}
	// The client says nothing useful, so ask those that it spoke to.
	for _, m := range s.members {
		for _, e := range m.run.Lines {
			// etcd's gateway dials from loopback, and after a failure answers 503 without dialling again.
			gateway := parseEndpoint("//"+e.Get("remote-addr")).loopback() && strings.Contains(last.Msg, "503")
			if !strings.Contains(e.Msg, "client endpoint") || e.At < r.from && !gateway {
				continue
			}
			if sg := signOf(e.Line); sg != nil && sg.depth == inTLS {
				s.found.add(sg.cause, quote(m.Name, e))
				break
			}
		}
	}
	if !slices.ContainsFunc(r.lines, unanswered) {
		return
	}
	s.waiting = append(s.waiting, r.host)
	if len(s.troubled) == 0 {
		s.clientLookups(r, quote(who, last))
		s.silentEndpoint(r, who)
	}
}

// unanswered reports whether a request ran out of time, or a watch saw nothing.
func unanswered(e history.Entry) bool {
	text := e.Brief()
	return strings.Contains(text, "deadline exceeded") || strings.Contains(text, "timed out") || strings.HasSuffix(text, "(nothing)")
}

func (s *scene) clientSign(r request, sg *sign, said, text string) {
	switch sg.id {
	case "dns-record-missing", "dns-failing":
		if name := lookedUp(text); name != "" && r.host != "" {
			s.unresolved(r.host, name, said)
		}
	case "srv-missing":
		asked := func(q query) bool { return q.Type == "SRV" && q.at >= r.from }
		if q, ok := s.lastQuery(func(q query) bool { return asked(q) && (q.Spoiled || q.Result == "TRUNCATED") }); ok {
			s.found.add(known("dns-failing"), q.String(), said)
		} else if q, ok := s.lastQuery(func(q query) bool { return asked(q) && strings.Contains(text, q.Name) }); ok {
			s.srvAbsent(q.Name, q.String(), said)
		} else {
			s.found.add(sg.hedged(), said)
		}
	case "tls-plain-mix":
		if q, ok := s.lastQuery(func(q query) bool {
			return q.at >= r.from && strings.HasPrefix(q.Name, "_etcd-client-ssl") && len(q.Answers) > 0
		}); ok {
			s.found.add(known("srv-wrong-scheme").saying("The zone has _etcd-client-ssl._tcp records, but the members serve clients over http.",
				advice("Remove those records, and publish only _etcd-client._tcp.")), q.String(), said)
		} else {
			s.found.add(sg.cause, said)
		}
	case "peer-refuses":
		s.refused(said, text)
	case "learner-not-in-sync":
		s.found.add(sg.cause, append(s.absentRows(true), said)...)
		for _, m := range s.members {
			if m.Now().State == history.Learner {
				s.waiting = append(s.waiting, m.Name)
			}
		}
	case "reconfig-unhealthy", "unstarted-voters":
		s.found.add(sg.cause, append(s.absentRows(false), said)...)
	default:
		if sg.depth < inSymptom {
			s.found.add(sg.hedged(), said)
		}
	}
}

// absentRows tells of the learners, or the voters, that do not run.
func (s *scene) absentRows(learners bool) []string {
	var evidence []string
	for _, m := range s.members {
		for _, row := range m.View().Table {
			if name, how := s.absence(row); m.serving() && how != "" && row.Learner == learners {
				evidence = append(evidence, name+" "+how)
			}
		}
	}
	return evidence
}

// refused explains a client's "dial tcp ADDR:PORT: connect: connection refused".
func (s *scene) refused(said, text string) {
	_, rest, _ := strings.Cut(text, "dial tcp ")
	addr, _, _ := strings.Cut(rest, ": ")
	at := parseEndpoint("//" + addr)
	i := slices.IndexFunc(s.members, func(m *member) bool { return m.owns(at.host) })
	if i < 0 {
		return
	}
	switch m := s.members[i]; {
	case m.alive() && !slices.ContainsFunc(m.cfg.listeners(etcdconf.Client), func(e endpoint) bool { return e.port == at.port }):
		s.found.add(cause{"client-not-listening", inAddress,
			fmt.Sprintf("The client dials %s, but %s serves clients on another port.", addr, m.Name),
			advice("Correct the port in the client's endpoints, or in --listen-client-urls."),
		}, m.flag("listen-client-urls"), said)
	case m.alive() && !m.cfg.listens(etcdconf.Client, at.port):
		s.found.add(cause{"client-not-listening", inAddress,
			fmt.Sprintf("The client dials %s, but %s does not listen there for other hosts. By default etcd listens only on localhost.", addr, m.Name),
			advice("Set --listen-client-urls to the host's address or 0.0.0.0, and --advertise-client-urls to match."),
		}, m.flag("listen-client-urls"), said)
	case m.Now().State == history.Down:
		s.endpointDown(m, said)
	}
}

func (s *scene) endpointDown(m *member, said string) {
	s.found.add(cause{"endpoint-down", inRequest,
		fmt.Sprintf("The client dials %s, where etcd does not run.", m.Name), advice("Start it, or give the client the other members' endpoints too."),
	}, fmt.Sprintf("%s has been down since %s", m.Name, history.Seconds(m.Now().At)), said)
}

// silentEndpoint explains a client that has dialled a host without power, which refuses nothing.
func (s *scene) silentEndpoint(r request, who string) {
	for _, e := range r.lines {
		h := s.hostAt(parseEndpoint("//" + path.Base(e.Get("target"))).host)
		if i := slices.IndexFunc(s.members, func(m *member) bool { return m.Host == h && h.Off }); i >= 0 {
			s.endpointDown(s.members[i], quote(who, e))
			return
		}
	}
}

// clientLookups finds whether the client's last lookups have all failed. A
// long-lived client may report only that its time ran out.
func (s *scene) clientLookups(r request, said string) {
	// gRPC waits up to two minutes before it tries again.
	q, asked := s.lastQuery(func(q query) bool { return q.host == r.host && q.forAddress() && q.at >= r.from-2*time.Minute })
	_, answered := s.lastQuery(func(a query) bool { return a.host == r.host && a.at >= q.at-time.Second && len(a.Answers) > 0 })
	if asked && !answered {
		s.unresolved(r.host, q.Name, said)
	}
}
