package fakedns

import (
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/etcdsim/etcdsim/internal/textfile"
)

// A ParseError is a mistake in a zone file.
type ParseError struct {
	File   string
	Line   int
	Reason string
}

// Error returns "FILE:LINE: REASON".
func (e *ParseError) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Reason) }

// ParseZone reads a zone file, or output of dig pasted with or without its
// prompts. Output of "dig +short" needs the prompt, which holds the question.
// The file is never opened: its name labels errors, which are of type [*ParseError].
//
// Without $ORIGIN, names are relative to the owner of the SOA record. If "@" needs
// more than that, a file name such as "example.test.zone" or "db.example.test"
// gives the origin. Otherwise every name counts as complete. $INCLUDE is refused.
func ParseZone(file string, data []byte) ([]Record, error) {
	lines := strings.Split(textfile.Clean(data), "\n")
	unpaste(lines)
	origin, err := guessOrigin(file, lines)
	if err != nil {
		return nil, err
	}
	in := &lineReader{Reader: strings.NewReader(strings.Join(lines, "\n") + "\n")}
	fail := func(why string) error { return &ParseError{file, min(in.line+1, len(lines)), why} }
	parser := dns.NewZoneParser(in, origin, "")
	parser.SetDefaultTTL(DefaultTTL)
	var records []Record
	for rr, ok := parser.Next(); ok; rr, ok = parser.Next() {
		if rr.Header().Name == "" {
			return nil, fail("the first record has no name; start it in the first column")
		}
		if endsInNumber(rr.Header().Name) {
			return nil, fail(fmt.Sprintf("the name %q ends in a number, so nobody will ask for it; %s", rr.Header().Name, reverseHint))
		}
		if err := check(rr); err != nil {
			return nil, fail(err.Error())
		}
		if len(records) == MaxRecords {
			return nil, fail(errTooMany().Error())
		}
		records = append(records, recordOf(rr))
	}
	if err := parser.Err(); err != nil {
		// The parser may have looked one line past the mistake.
		if strings.Contains(err.Error(), fmt.Sprintf(" at line: %d:", in.line)) {
			in.line--
		}
		return nil, fail(reason(err) + "; a record is NAME [TTL] [IN] TYPE DATA")
	}
	if len(records) == 0 {
		return nil, &ParseError{file, 1, "no records; expected a zone file, or dig's output with an answer"}
	}
	return records, nil
}

// A lineReader knows the line, from 0, of the last byte that the zone parser took.
// The parser reads ahead only when it has no ReadByte to call.
type lineReader struct {
	*strings.Reader
	line int
	last byte
}

func (r *lineReader) ReadByte() (byte, error) {
	b, err := r.Reader.ReadByte()
	if err == nil {
		if r.last == '\n' {
			r.line++
		}
		r.last = b
	}
	return b, err
}

// unpaste turns a terminal's transcript into zone syntax, line for line.
func unpaste(lines []string) {
	var short *shortAnswer
	dedent(lines)
	for i, line := range lines {
		line = strings.ReplaceAll(line, "\u00a0", " ")
		words := strings.Fields(line)
		args, isDig := digArgs(words)
		switch {
		case isDig:
			line, short = "", newShortAnswer(args)
		case len(words) == 0 || words[0][0] == ';':
		case words[0][0] == '#' || strings.HasPrefix(words[0], "```") || isPrompt(words[len(words)-1]) && len(words) <= 3 && !strings.ContainsAny(line, `;"`):
			line = ""
		case short != nil:
			line = short.record(strings.TrimSpace(line))
		}
		lines[i] = line
	}
}

// dedent removes the margin that all lines share, which would otherwise mean
// "the same name as before".
func dedent(lines []string) {
	margin := -1
	for _, line := range lines {
		if rest := strings.TrimLeft(line, " \t"); rest != "" && rest[0] != ';' && (margin < 0 || len(line)-len(rest) < margin) {
			margin = len(line) - len(rest)
		}
	}
	for i, line := range lines {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		lines[i] = line[min(indent, max(margin, 0)):]
	}
}

func isPrompt(word string) bool {
	return strings.ContainsAny(word[len(word)-1:], "$#%>") || word == "❯"
}

// digArgs reports whether words are a dig command, and returns its arguments.
func digArgs(words []string) ([]string, bool) {
	i := slices.Index(words, "dig")
	if i < 0 || words[0][0] == ';' {
		return nil, false
	}
	if i > 0 {
		prompted := slices.ContainsFunc(words[:i], isPrompt) && !strings.ContainsAny(strings.Join(words[:i], ""), `;"`)
		return words[i+1:], prompted
	}
	// Without a prompt, "dig" may as well be the name of a record.
	_, err := parseLine(strings.Join(words, " "))
	return words[1:], err != nil
}

// A shortAnswer supplies the name and type that "dig +short" leaves out.
type shortAnswer struct{ name, rtype string }

func newShortAnswer(args []string) *shortAnswer {
	if !slices.Contains(args, "+short") {
		return nil
	}
	s := &shortAnswer{rtype: "A"}
	for i, arg := range args {
		_, isType := dns.StringToType[strings.ToUpper(arg)]
		switch {
		case arg == "|":
			return s
		case strings.ContainsAny(arg[:1], "+-@") || strings.EqualFold(arg, "IN") || i > 0 && args[i-1] == "-p":
		case i > 0 && args[i-1] == "-x":
			s.name, _ = dns.ReverseAddr(arg) // a bad address shows as a record without a name
			s.rtype = "PTR"
		case isType:
			s.rtype = strings.ToUpper(arg)
		default:
			s.name = dns.Fqdn(arg)
		}
	}
	return s
}

func (s *shortAnswer) record(data string) string {
	name, rtype := s.name, s.rtype
	_, err := netip.ParseAddr(data)
	// Aliases come first, each as a bare name.
	if err != nil && strings.HasSuffix(data, ".") && !strings.Contains(data, " ") && rtype != "PTR" && rtype != "NS" {
		rtype, s.name = "CNAME", data
	}
	return name + " IN " + rtype + " " + data
}

// People name a reverse zone's file after its network, in either order, so that gives no origin.
const reverseHint = `for the addresses 10.0.0.*, add the line "$ORIGIN 0.0.10.in-addr.arpa." above`

// endsInNumber reports whether the last label of a name is all digits, as no top-level domain is.
func endsInNumber(name string) bool {
	labels := dns.SplitDomainName(name)
	return len(labels) > 0 && strings.Trim(labels[len(labels)-1], "0123456789") == ""
}

func guessOrigin(file string, lines []string) (string, error) {
	for i, line := range lines {
		line, _, _ = strings.Cut(line, ";")
		words := strings.Fields(strings.ToLower(line))
		switch {
		case len(words) == 0:
		case words[0] == "$origin":
			return ".", nil
		case words[0] == "@":
			base := path.Base(file)
			name := strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(base, ".zone"), ".db"), "db.")
			if endsInNumber(name) {
				return "", &ParseError{file, i + 1, `"@" stands for the zone's name, which the file's name does not give; ` + reverseHint}
			}
			if _, ok := dns.IsDomainName(name); ok && name != base && strings.Contains(name, ".") {
				return dns.Fqdn(name), nil
			}
			return "", &ParseError{file, i + 1, `"@" stands for the zone's name, which is not given; add a line such as "$ORIGIN example.test." above`}
		case slices.Contains(words[1:min(4, len(words))], "soa") && dns.IsFqdn(words[0]):
			return words[0], nil
		}
	}
	return ".", nil
}
