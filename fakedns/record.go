package fakedns

import (
	"errors"
	"fmt"
	"strings"

	"github.com/miekg/dns"
)

// DefaultTTL is the time to live, in seconds, of a parsed record that gives none.
const DefaultTTL = 300

// A Record is one resource record of class IN. The comments describe what the
// parsers return; [Server.Add] also takes any case, and a final dot or none.
type Record struct {
	Name string // lower case, without the final dot; may start with "*."
	TTL  uint32 // seconds
	Type string // upper case, such as "SRV"
	Data string // zone syntax with final dots, such as "0 0 2380 n1.example.test."
}

// ParseRecord reads one record in zone syntax. The TTL, the class and final dots
// are optional: every name counts as complete.
func ParseRecord(text string) (Record, error) {
	rr, err := parseRR(text)
	if err != nil {
		return Record{}, err
	}
	return recordOf(rr), nil
}

// String returns the record as a line of a zone file.
func (r Record) String() string {
	return fmt.Sprintf("%s %d IN %s %s", dns.Fqdn(r.Name), r.TTL, r.Type, r.Data)
}

func parseRR(text string) (dns.RR, error) {
	text = strings.TrimSpace(text)
	rr, err := parseLine(text)
	if err != nil {
		return nil, fmt.Errorf("bad record %q: %w; write NAME [TTL] TYPE DATA, such as "+
			"\"n1.example.test A 10.0.0.11\" or \"_etcd-server._tcp.example.test SRV 0 0 2380 n1.example.test\"", text, err)
	}
	return rr, nil
}

func parseLine(text string) (dns.RR, error) {
	rr, err := scanLine(text)
	if err != nil {
		return nil, err
	}
	return rr, check(rr)
}

func scanLine(text string) (dns.RR, error) {
	if strings.ContainsAny(text, "\r\n") || strings.HasPrefix(text, "$") {
		return nil, errors.New("not a single record")
	}
	parser := dns.NewZoneParser(strings.NewReader(text+"\n"), ".", "")
	parser.SetDefaultTTL(DefaultTTL)
	rr, ok := parser.Next()
	if err := parser.Err(); err != nil {
		return nil, errors.New(reason(err))
	}
	if !ok {
		return nil, errors.New("no type and data")
	}
	return rr, nil
}

// reason rewords an error of the zone parser, without the position.
func reason(err error) string {
	text := strings.TrimPrefix(err.Error(), "dns: ")
	if i := strings.LastIndex(text, " at line: "); i >= 0 {
		text = text[:i]
	}
	for _, r := range [][2]string{
		{"not a TTL:", "neither a record type nor a TTL:"},
		{"bad A A:", "not an IPv4 address:"},
		{"bad AAAA AAAA:", "not an IPv6 address:"},
		{`unexpected newline: "\n"`, "no data after the type"},
	} {
		if rest, ok := strings.CutPrefix(text, r[0]); ok {
			return r[1] + rest
		}
	}
	return text
}

// check refuses what the zone parser lets through but no server could send.
func check(rr dns.RR) error {
	h := rr.Header()
	switch h.Rrtype {
	case dns.TypeNone, dns.TypeOPT, dns.TypeTSIG, dns.TypeTKEY, dns.TypeANY, dns.TypeAXFR, dns.TypeIXFR, dns.TypeNULL:
		return fmt.Errorf("%s is not a type that a zone can hold", dns.Type(h.Rrtype))
	}
	if h.Class != dns.ClassINET {
		return fmt.Errorf("class %s is not served, only IN", dns.Class(h.Class))
	}
	if recordOf(rr).Data == "" {
		return errors.New("no data after the type")
	}
	wire, err := (&dns.Msg{Answer: []dns.RR{rr}}).Pack()
	if err == nil {
		err = new(dns.Msg).Unpack(wire)
	}
	if err != nil {
		return fmt.Errorf("it does not fit a DNS message (%s)", reason(err))
	}
	// Records travel as text, which the library cannot read back for some odd data.
	if again, err := scanLine(recordOf(rr).String()); err != nil || recordOf(again) != recordOf(rr) {
		return errors.New("its name or data is malformed")
	}
	return nil
}

func recordOf(rr dns.RR) Record {
	h := rr.Header()
	// The library prints name, TTL, class, type and data with tabs between.
	data := ""
	if fields := strings.SplitN(rr.String(), "\t", 5); len(fields) == 5 {
		data = strings.TrimSpace(fields[4])
	}
	return Record{Name: plainName(h.Name), TTL: h.Ttl, Type: dns.Type(h.Rrtype).String(), Data: data}
}

// canonical returns the one spelling of a name that the server compares: lower
// case, with a final dot, and escaped as it is when it comes off the wire.
func canonical(name string) string {
	name = dns.Fqdn(name)
	var wire [256]byte
	if n, err := dns.PackDomainName(name, wire[:], 0, nil, false); err == nil {
		if unpacked, _, err := dns.UnpackDomainName(wire[:n], 0); err == nil {
			name = unpacked
		}
	}
	return dns.CanonicalName(name)
}

// plainName is a name as the API shows it. The root stays ".".
func plainName(name string) string {
	if name = canonical(name); name == "." {
		return name
	}
	return strings.TrimSuffix(name, ".")
}

// parent returns a canonical name without its first label. The root is its own parent.
func parent(name string) string {
	if next, end := dns.NextLabel(name, 0); !end {
		return name[next:]
	}
	return "."
}
