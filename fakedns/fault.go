package fakedns

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"
)

// A Failure is a way to spoil an answer.
type Failure string

// The failures.
const (
	ServFail Failure = "servfail"
	Refused  Failure = "refused"
	NXDomain Failure = "nxdomain"
	Drop     Failure = "drop"     // no reply at all
	Truncate Failure = "truncate" // an empty UDP reply that sends the client to TCP, which works
	DropTCP  Failure = "drop-tcp" // no reply over TCP, as behind a firewall that lets only UDP through
)

// spoils reports whether the failure acts on a question that came over TCP, or over UDP.
func (f Failure) spoils(tcp bool) bool {
	switch f {
	case Truncate:
		return !tcp
	case DropTCP:
		return tcp
	default:
		return f != ""
	}
}

// A Fault spoils or slows the answers to some questions. Where several faults
// match a question, the newest failure and the newest delay apply.
type Fault struct {
	Failure Failure       // empty to only delay
	Delay   time.Duration // how long the reply is held back
	Name    string        // the name asked for; "*.NAME" for all beneath it; empty for any
	Clients []string      // empty for all
	Shuffle bool          // the records of each answer come in a new order
}

// Validate returns the error that [Server.Inject] would.
func (f Fault) Validate() error {
	switch f.Failure {
	case ServFail, Refused, NXDomain, Drop, Truncate, DropTCP:
	case "":
		if f.Delay == 0 && !f.Shuffle {
			return errors.New("a DNS fault needs a failure or a delay above zero")
		}
	default:
		return fmt.Errorf("unknown DNS failure %q; use servfail, refused, nxdomain, drop, drop-tcp or truncate", f.Failure)
	}
	if f.Delay < 0 {
		return fmt.Errorf("the DNS delay %v is negative", f.Delay)
	}
	if f.Name == "" || f.Name == "*" {
		return nil
	}
	if _, ok := dns.IsDomainName(f.Name); !ok || strings.ContainsAny(strings.TrimPrefix(f.Name, "*."), "*/:, ") {
		return fmt.Errorf("bad DNS name %q; use one such as n1.example.test or *.example.test", f.Name)
	}
	return nil
}

// Inject applies a fault until [Server.Heal].
func (s *Server) Inject(f Fault) error {
	if err := f.Validate(); err != nil {
		return err
	}
	if f.Name == "" {
		f.Name = "*"
	}
	f.Name, f.Clients = canonical(f.Name), slices.Clone(f.Clients)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, f)
	return nil
}

// Heal ends every fault. Replies that are already held back keep their delay.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

func (s *Server) faultsFor(client, name string, tcp bool) (failure Failure, delay time.Duration) {
	for _, f := range s.faults {
		if !f.matches(client, name) {
			continue
		}
		if f.Failure.spoils(tcp) {
			failure = f.Failure
		}
		if f.Delay > 0 {
			delay = f.Delay
		}
	}
	return failure, delay
}

// shuffle leaves the aliases that lead to the records in their order.
func (s *Server) shuffle(client, name string, answer []dns.RR) {
	if !slices.ContainsFunc(s.faults, func(f Fault) bool { return f.Shuffle && f.matches(client, name) }) {
		return
	}
	for len(answer) > 0 && answer[0].Header().Rrtype == dns.TypeCNAME {
		answer = answer[1:]
	}
	s.order.Shuffle(len(answer), func(i, j int) { answer[i], answer[j] = answer[j], answer[i] })
}

func (f Fault) matches(client, name string) bool {
	if len(f.Clients) > 0 && !slices.Contains(f.Clients, client) {
		return false
	}
	if zone, wild := strings.CutPrefix(f.Name, "*."); wild {
		return zone == "" || name != zone && dns.IsSubDomain(zone, name)
	}
	return name == f.Name
}
