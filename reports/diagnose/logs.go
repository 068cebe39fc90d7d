package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// lastWords returns the line that a run ended with. A panic's own line comes
// last and says least, so an earlier line wins over it.
func lastWords(run *history.Run) (found *sign, line history.Entry) {
	lines := run.Lines
	if run.Exit.Panic != "" {
		lines = append(slices.Clip(lines), history.Entry{At: run.To, Line: etcdlog.Parse(run.Exit.Panic)})
	}
	for _, e := range slices.Backward(lines) {
		if found != nil && e.At < line.At {
			break
		}
		if sg := signOf(e.Line); sg != nil && (sg.when == dying || e.Level == etcdlog.Fatal && sg.depth < inEffect) {
			if found, line = sg, e; sg.id != "etcd-panic" {
				break
			}
		}
	}
	if found != nil && found.id == "etcd-panic" {
		found = cmp.Or(blame(line.Msg, stackOf(run)), found)
	}
	return found, line
}

// exits explains each member that ended by itself.
func (s *scene) exits() {
	for _, m := range s.troubled {
		if !died(m.run) {
			continue
		}
		sg, line := lastWords(m.run)
		if sg == nil {
			s.entrypointExit(m)
			continue
		}
		said, text := quote(m.Name, line), line.Brief()
		sg = sg.shownBy(m)
		switch sg.id {
		case "srv-wrong-scheme", "srv-not-listed", "srv-missing":
			s.srvExit(m, said)
		case "advertise-mismatch", "peer-url-mismatch", "dns-record-missing", "dns-failing":
			s.mismatchExit(m, sg, said, text)
		case "member-count":
			s.memberCount(m, said)
		case "member-removed":
			s.removed(m, said)
		case "no-peer-serving":
			s.noPeer(m, said)
		case "data-lost":
			if m.founding().From > m.Runs[0].From {
				s.found.add(sg.saying(m.Name+" was wiped, and came back under its old ID without being removed and added again.", sg.cure), said)
			} else {
				s.found.add(sg.hedged(), said)
			}
		case "name-not-in-cluster":
			s.found.add(sg.cause, m.flag("name"), m.flag("initial-cluster"), said)
		default:
			s.found.add(sg.hedged(), said)
		}
	}
}

// entrypointExit explains a script that has ended without starting etcd.
func (s *scene) entrypointExit(m *member) {
	if m.run.Start.Entrypoint == nil {
		return
	}
	var last []string
	for _, e := range m.run.Lines[max(0, len(m.run.Lines)-2):] {
		last = append(last, quote(m.Name, e))
	}
	s.found.add(cause{"entrypoint-failed", inConfig, "What should start etcd on " + m.Name + " has ended before it did.",
		advice("Do as its last lines say.")}, last...)
}

// mismatchExit explains a comparison of URLs that failed, or the lookup behind it.
func (s *scene) mismatchExit(m *member, sg *sign, said, text string) {
	switch name := lookedUp(text); {
	case m.cfg.domain() != "" && s.found.has("srv-wrong-scheme"):
		s.found.add(known("srv-wrong-scheme"), said)
	case name != "" && s.unresolved(m.Name, name, said):
	case sg.id == "advertise-mismatch":
		s.found.add(sg.saying(sg.text, advice("Make both the same, in scheme, host and port.")), m.flag("initial-advertise-peer-urls"), m.flag("initial-cluster"), said)
	case sg.id == "peer-url-mismatch":
		s.foreignURL(m, said)
	default:
		s.found.add(sg.hedged(), said)
	}
}

// complaints explains what the members have logged of late. A healthy member's
// log counts too, since it is often the one that knows why it turns a peer away.
func (s *scene) complaints() {
	since := s.since()
	for _, m := range s.members {
		if !m.alive() && !slices.Contains(s.troubled, m) {
			continue
		}
		seen := map[string]bool{}
		for _, e := range slices.Backward(m.run.Lines) {
			if e.At < since {
				break
			}
			sg := signOf(e.Line)
			if sg == nil || sg.when != running || sg.depth >= inSymptom && sg.id != "tls-refused" || seen[sg.id] || strings.Contains(e.Msg, "client endpoint") {
				continue
			}
			seen[sg.id] = true
			s.complaint(m, sg, e)
		}
	}
}

func (s *scene) complaint(m *member, sg *sign, e history.Entry) {
	said, text := quote(m.Name, e), e.Brief()
	switch sg.id {
	case "cluster-id-mismatch":
		s.clusterIDs(said)
	case "member-id-mismatch":
		s.memberIDs(said)
	case "dns-record-missing", "dns-failing":
		if name := lookedUp(text); name != "" {
			s.unresolved(m.Name, name, said)
		}
	case "tls-wrong-name":
		if domain := m.cfg.domain(); domain != "" && strings.HasSuffix(text, " "+domain) {
			s.found.add(cause{"tls-srv-domain", inTLS,
				fmt.Sprintf("After SRV discovery without --peer-trusted-ca-file, etcd expects every peer's certificate to name the domain %s itself, and these do not.", domain),
				advice("Add " + domain + " to the names in each certificate, or set --peer-trusted-ca-file."),
			}, said, m.flag("discovery-srv"), m.flag("peer-trusted-ca-file"))
		} else if !s.found.has("tls-srv-domain") {
			s.found.add(sg.cause, said)
		}
	case "tls-peer-address":
		q, ok := s.lastQuery(func(q query) bool { return q.host == m.Name && q.Type == "PTR" && q.at <= e.At })
		if s.behindNAT(e, said) {
			return
		}
		if ok && len(q.Answers) == 0 && strings.Contains(text, "*.") {
			s.found.add(sg.saying("A peer's certificate has a wildcard name, which etcd can match only through the PTR record of its address, and DNS gives none.",
				advice("Publish PTR records for the peers, or put their addresses in their certificates.")), said, q.String())
		} else {
			s.found.add(sg.hedged(), said)
		}
	case "tls-refused":
		s.found.add(sg.hedged(), said)
		s.expiryWitness(e.At, said)
	case "tls-expired":
		s.found.add(sg.cause, said)
		for _, f := range s.Faults {
			if f.Area == "clock" {
				s.found.add(sg.cause, began(f))
			}
		}
	default:
		s.found.add(sg.hedged(), said)
	}
}

// behindNAT explains a peer that was turned away for its address, if no member has that address.
func (s *scene) behindNAT(e history.Entry, said string) bool {
	addr := parseEndpoint("//" + e.Get("remote-addr")).host
	relay := s.relayAt(addr)
	if relay == nil {
		return false
	}
	s.found.add(known("tls-peer-address").saying(
		fmt.Sprintf("Peers connect through NAT or a load balancer, so their source address, such as %s of %s, is not in their certificates.", addr, relay.Name),
		skipAddressCheck{"Add each such address to the certificates of the peers that come from it. Or"}), said)
	return true
}

// relayAt returns the host with an address if it is no member, and may pass connections on to one.
func (s *scene) relayAt(addr string) *history.Host {
	h := s.hostAt(canonical(addr))
	if h == nil || h.Last(history.Etcd) != nil {
		return nil
	}
	forwards := slices.ContainsFunc(s.events, func(e reports.Event) bool { return e.Kind == reports.KindForward && e.Host == h.Name })
	if !forwards && !slices.ContainsFunc(h.Runs, func(r *history.Run) bool { return r.Exit == nil }) {
		return nil
	}
	return h
}

// expiryWitness looks for a client that has lately found a certificate expired.
// A member that refuses a peer's certificate as it dials may never log why.
func (s *scene) expiryWitness(at time.Duration, said string) {
	for _, h := range s.Hosts {
		for _, run := range h.Runs {
			if run.Program == history.Etcd || run.From < at-lately {
				continue
			}
			for _, e := range run.Lines {
				if sg := signOf(e.Line); sg != nil && sg.id == "tls-expired" {
					s.found.add(sg.cause, quote(run.Program+" on "+h.Name, e), said)
					return
				}
			}
		}
	}
}
