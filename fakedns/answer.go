package fakedns

import (
	"strings"

	"github.com/miekg/dns"
)

// ednsSize is the UDP payload that the server offers to take.
const ednsSize = 1232

// maxChain bounds the aliases followed for one question, and so ends loops.
const maxChain = 16

// respond returns the reply to a message, or nil for none, and the question's
// entry for the log, or nil if there was no proper question. It needs s.mu.
func (s *Server) respond(wire []byte, client string, tcp bool) ([]byte, *Query) {
	const headerSize = 12
	req, reply := new(dns.Msg), new(dns.Msg)
	err := req.Unpack(wire)
	if len(wire) < headerSize || req.Response {
		return nil, nil
	}
	reply.SetReply(req)
	// Without these, Go's resolver takes an empty answer for a lame referral.
	reply.Authoritative, reply.RecursionAvailable = true, true
	size := dns.MinMsgSize
	opt := req.IsEdns0()
	if opt != nil {
		size = max(size, int(opt.UDPSize()))
		reply.SetEdns0(ednsSize, false)
	}
	if tcp {
		size = dns.MaxMsgSize
	}
	switch {
	case err != nil || len(req.Question) != 1:
		reply.Rcode = dns.RcodeFormatError
	case req.Opcode != dns.OpcodeQuery:
		reply.Rcode = dns.RcodeNotImplemented
	case opt != nil && opt.Version() != 0:
		reply.Rcode = dns.RcodeBadVers
	default:
		return s.answer(reply, client, tcp, size)
	}
	return pack(reply), nil
}

func (s *Server) answer(reply *dns.Msg, client string, tcp bool, size int) ([]byte, *Query) {
	question := reply.Question[0]
	name := canonical(question.Name)
	failure, delay := s.faultsFor(client, name, tcp)
	q := &Query{
		Client: client, Name: plainName(name), Type: dns.Type(question.Qtype).String(),
		TCP: tcp, Spoiled: failure != "", Delay: delay,
	}
	cache, key := s.cacheFor(client, question)
	if failure == Truncate || failure == DropTCP || question.Qclass != dns.ClassINET { // these lie between the client and its cache
		cache = nil
	}
	switch {
	case cache != nil && cache.recall(key, reply):
		q.Cached, q.Spoiled, q.Delay = true, false, 0
	case failure == Drop, failure == DropTCP:
		q.Result = "DROPPED"
		return nil, q
	case failure == Truncate:
		reply.Truncated = true
	case failure == ServFail:
		reply.Rcode = dns.RcodeServerFailure
	case failure == NXDomain:
		reply.Rcode, reply.Ns = dns.RcodeNameError, s.store.soa(name, client)
	case failure == Refused, question.Qclass != dns.ClassINET && question.Qclass != dns.ClassANY,
		question.Qtype == dns.TypeAXFR, question.Qtype == dns.TypeIXFR:
		reply.Rcode = dns.RcodeRefused
	default:
		s.store.resolve(reply, client)
	}
	if cache != nil && !q.Cached {
		cache.keep(key, reply)
	}
	s.shuffle(client, name, reply.Answer)
	reply.Truncate(size)
	q.Result = dns.RcodeToString[reply.Rcode]
	if reply.Truncated {
		q.Result = "TRUNCATED"
	}
	for _, rr := range reply.Answer {
		q.Answers = append(q.Answers, recordOf(rr).Data)
	}
	return pack(reply), q
}

func pack(reply *dns.Msg) []byte {
	wire, err := reply.Pack()
	if err != nil {
		return nil // records were checked when added, so only a mangled question gets here
	}
	return wire
}

// resolve fills in the reply to its question, following aliases.
func (st *store) resolve(reply *dns.Msg, client string) {
	owner, qtype := reply.Question[0].Name, reply.Question[0].Qtype
	for range maxChain {
		name := canonical(owner)
		source, exists := st.source(name, client)
		found := st.find(source, client, qtype)
		if len(found) == 0 {
			if !exists {
				reply.Rcode = dns.RcodeNameError
			}
			reply.Ns = st.soa(name, client)
			return
		}
		for _, rr := range found {
			rr = dns.Copy(rr)
			rr.Header().Name = owner
			reply.Answer = append(reply.Answer, rr)
		}
		alias, ok := found[0].(*dns.CNAME)
		if !ok || qtype == dns.TypeCNAME || qtype == dns.TypeANY {
			return
		}
		owner = alias.Target
	}
	reply.Rcode, reply.Answer = dns.RcodeServerFailure, nil
}

func (st *store) exists(name, client string) bool {
	return st.below[node{name, ""}] > 0 || st.below[node{name, client}] > 0
}

// source returns the name whose records answer for name: itself, or the wildcard
// under its closest existing ancestor (RFC 4592).
func (st *store) source(name, client string) (string, bool) {
	if st.exists(name, client) {
		return name, true
	}
	for name = parent(name); name != "." && !st.exists(name, client); {
		name = parent(name)
	}
	wildcard := "*." + strings.TrimPrefix(name, ".")
	return wildcard, st.exists(wildcard, client)
}

// find returns the records of a type at a name, or its alias. A client's own
// hide the common ones.
func (st *store) find(name, client string, qtype uint16) []dns.RR {
	for _, n := range []node{{name, client}, {name, ""}} {
		for _, rtype := range []uint16{qtype, dns.TypeCNAME} {
			var found []dns.RR
			for _, e := range st.at[n] {
				if rtype == dns.TypeANY || e.rr.Header().Rrtype == rtype {
					found = append(found, e.rr)
				}
			}
			if len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// soa returns the authority section of a negative answer: the nearest SOA record
// above name, or else one for the root that forbids caching.
func (st *store) soa(name, client string) []dns.RR {
	for ; ; name = parent(name) {
		if found := st.find(name, client, dns.TypeSOA); len(found) > 0 {
			if soa, ok := dns.Copy(found[0]).(*dns.SOA); ok {
				soa.Hdr.Ttl = min(soa.Hdr.Ttl, soa.Minttl)
				return []dns.RR{soa}
			}
		}
		if name == "." {
			return []dns.RR{&dns.SOA{
				Hdr: dns.RR_Header{Name: ".", Rrtype: dns.TypeSOA, Class: dns.ClassINET},
				Ns:  "ns.invalid.", Mbox: "hostmaster.invalid.", Serial: 1, Refresh: 3600, Retry: 600, Expire: 86400,
			}}
		}
	}
}
